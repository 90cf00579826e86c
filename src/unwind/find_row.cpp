#include "unwind/find_row.h"

#include "unwind/arm64/rows.h"
#include "unwind/cfi.h"
#include "unwind/frame_trace.h"
#include "unwind/row_source.h"
#include "unwind/x86_64/rows.h"

namespace dwell::unwind {
namespace {

// OCaml calls the collector from the end of a function and jumps back. The rows there leave out the handlers of any
// `try` that it came from, but those where it goes back to do not.
void mend_call_out_of_line(const Architecture& architecture, const Code& code, const Fde& fde, Site site, Row& row) {
  if (row.cfa.kind != CfaRule::kRegister || row.cfa.base != architecture.sp) return;
  Effect next = effect_at(architecture, code.text, site.pc());
  if (site.exact && next.flow == Effect::kCall) next = effect_at(architecture, code.text, site.pc() + next.length);
  if (next.flow != Effect::kJump || next.target <= fde.start || next.target >= site.address) return;
  Row there;
  if (!run_cfi(architecture, code.eh_frame, fde, next.target, there)) return;
  const int32_t handlers = there.cfa.offset - row.cfa.offset;
  if (there.cfa.kind == row.cfa.kind && there.cfa.base == row.cfa.base && handlers > 0 && handlers % 16 == 0) {
    row.cfa.offset = there.cfa.offset;
  }
}

}  // namespace

Row guess_row(const Architecture& architecture, const Code* code, Site site) {
  // The stub at a file's entry point seldom has a table entry, and is this short.
  constexpr uint64_t kEntryStubSize = 0x60;
  Row row = frame_pointer_row(architecture);
  row.guessed = true;
  if (code == nullptr || (code->keeps_frame_pointers && !site.exact)) return row;
  // Where it is the innermost frame, only its first instruction is sure to be no part of the function after it.
  if (site.address - code->entry_point < (site.exact ? 1 : kEntryStubSize)) return root_row(architecture);
  (architecture.cpu == Cpu::kX86_64 ? x86_64::improve_guess : arm64::improve_guess)(code->text, site, row);
  return row;
}

bool table_row(const Architecture& architecture, const Code& code, const Fde& fde, Site site, Row& row) {
  if (!run_cfi(architecture, code.eh_frame, fde, site.address, row)) return false;
  mend_call_out_of_line(architecture, code, fde, site, row);
  if (code.text.contains(fde.start, fde.end - fde.start)) {
    const Bytes function = {code.text.at(fde.start), fde.end - fde.start, fde.start};
    (architecture.cpu == Cpu::kX86_64 ? x86_64::mend_row : arm64::mend_row)(function, site, row);
  }
  return true;
}

bool find_row(const Architecture& architecture, const Code* code, Site site, Row& row) {
  if (code != nullptr) {
    if ((architecture.cpu == Cpu::kX86_64 ? x86_64::stub_row : arm64::stub_row)(code->text, site, row)) return true;
    if (code->rows != nullptr) return code->rows->find_row(architecture, site, row);
    if (Fde fde; find_fde(*code, site.address, fde)) return table_row(architecture, *code, fde, site, row);
  }
  row = guess_row(architecture, code, site);
  return true;
}

bool ends_with_call(const Architecture& architecture, uint64_t preceding_bytes) {
  return (architecture.cpu == Cpu::kX86_64 ? x86_64::ends_with_call : arm64::ends_with_call)(preceding_bytes);
}

}  // namespace dwell::unwind
