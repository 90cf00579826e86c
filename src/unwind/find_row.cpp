#include "unwind/find_row.h"

#include "unwind/arm64/rows.h"
#include "unwind/cfi.h"
#include "unwind/x86_64/rows.h"

namespace dwell::unwind {
namespace {

// The stub at a file's entry point seldom has a table entry, and is this short.
constexpr uint64_t kEntryStubSize = 0x60;

Row guess_row(const Architecture& architecture, const Code* code, Site site) {
  Row row = frame_pointer_row(architecture);
  row.guessed = true;
  if (code == nullptr || (code->keeps_frame_pointers && !site.exact)) return row;
  if (site.address - code->entry_point < kEntryStubSize && !site.exact) return root_row(architecture);
  if (architecture.cpu == Cpu::kX86_64) {
    x86_64::improve_guess(code->text, site, row);
  } else {
    arm64::improve_guess(site, row);
  }
  return row;
}

}  // namespace

bool find_row(const Architecture& architecture, const Code* code, Site site, Row& row) {
  const bool is_x86 = architecture.cpu == Cpu::kX86_64;
  if (code != nullptr && (is_x86 ? x86_64::stub_row : arm64::stub_row)(code->text, site, row)) return true;
  Fde fde;
  if (code == nullptr || !find_fde(*code, site.address, fde)) {
    row = guess_row(architecture, code, site);
    return true;
  }
  if (!run_cfi(architecture, code->eh_frame, fde, site.address, row)) return false;
  if (is_x86 && code->text.contains(fde.start, fde.end - fde.start)) {
    x86_64::mend_row({code->text.at(fde.start), fde.end - fde.start, fde.start}, site, row);
  }
  return true;
}

bool ends_with_call(const Architecture& architecture, uint64_t preceding_bytes) {
  return (architecture.cpu == Cpu::kX86_64 ? x86_64::ends_with_call : arm64::ends_with_call)(preceding_bytes);
}

}  // namespace dwell::unwind
