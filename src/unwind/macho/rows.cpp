#include <algorithm>

#include "unwind/eh_frame.h"
#include "unwind/frame_scan.h"
#include "unwind/frame_trace.h"
#include "unwind/macho/compact_row.h"
#include "unwind/macho/mach_tables.h"
#include "unwind/pattern.h"

namespace dwell::unwind {
namespace {

// Neither kind of table describes an epilogue in a Mach-O file, and compact ones leave out the prologue too.
class MachFunction final : public PartlyKnownFunction {
 public:
  MachFunction(const Architecture& architecture, const MachTables& file, uint64_t address)
      : PartlyKnownFunction(file.code().text, file.function_around(address)),
        architecture_(architecture),
        code_(file.code()),
        unwind_info_(file.part(file.image().unwind_info)) {}

  bool body_row(Site site, Row& row) const override {
    const CompactEntry entry = find_compact_entry(unwind_info_, text.address, site.address);
    if (compact_row(architecture_, text, entry, row)) return true;
    if (Fde fde; find_fde(code_, site.address, fde)) return table_row(architecture_, code_, fde, site, row);
    row = guess_row(architecture_, keeps_frame_record(site) ? nullptr : &code_, site);
    return true;
  }

 private:
  bool keeps_frame_record(Site site) const {
    // Apple's ABI for arm64 asks for one, at the top of the frame, in every function that calls.
    if (architecture_.cpu == Cpu::kArm64) return true;
    constexpr uint64_t kLatestPrologue = 256;
    const uint64_t last = std::min(site.address, instructions.address + kLatestPrologue);
    // push %rbp; mov %rsp, %rbp
    return find_pattern(instructions, instructions.address, last, {0x55, 0x48, 0x89, 0xe5}) != 0;
  }

  const Architecture& architecture_;
  const Code& code_;
  Bytes unwind_info_;
};

// Each entry goes on to the code at the section's start, and on the way to the binder they push two words.
Row stub_helper_row(const Architecture& architecture, uint64_t offset) {
  Row row = entry_row(architecture);
  if (architecture.cpu == Cpu::kArm64) {
    if (offset >= 12 && offset < 24) row.cfa.offset += 16;
  } else if (offset < 16) {
    row.cfa.offset += offset < 9 ? 8 : 16;
  } else if ((offset - 16) % 10 != 0) {
    row.cfa.offset += 8;
  }
  return row;
}

// dyld's entry stub jumps to the function that calls main. What that has for a return address differs by version.
bool starts_process(const Architecture& architecture, const MachTables& file, const Bytes& function) {
  uint64_t address = file.image().loader_start;
  if (function.contains(address)) return true;
  constexpr int kLongestStub = 8;
  for (int count = 0; count < kLongestStub; ++count) {
    const Effect effect = effect_at(architecture, file.code().text, address);
    if (effect.flow != Effect::kNext) return effect.flow == Effect::kJump && function.contains(effect.target);
    address += effect.length;
  }
  return false;
}

// libpthread's two entry points begin by pushing a null frame.
bool starts_thread(const Architecture& architecture, const Bytes& function) {
  if (architecture.cpu == Cpu::kX86_64) {
    // push $0; push %rbp; mov %rsp, %rbp
    return matches(function, function.address, {0x6a, 0x00, 0x55, 0x48, 0x89, 0xe5});
  }
  // stp xzr, xzr, [sp, #-16]!; bl
  return matches(function, function.address, {0xff, 0x7f, 0xbf, 0xa9}) &&
         effect_at(architecture, function, function.address + 4).flow == Effect::kCall;
}

bool is_ordinary(const Architecture& architecture, const Row& row) {
  return row.caller == Arrival::kFromCall && row.cfa.kind == CfaRule::kRegister &&
         (row.cfa.base == architecture.sp || row.cfa.base == architecture.fp);
}

}  // namespace

bool MachTables::find_row(const Architecture& architecture, Site site, Row& row) const {
  if (image_.stub_helper.contains(site.address)) {
    row = stub_helper_row(architecture, site.address - image_.stub_helper.address);
    return true;
  }
  if (image_.stubs.contains(site.address)) {
    row = entry_row(architecture);
    return true;
  }
  const MachFunction function(architecture, *this, site.address);
  if (starts_process(architecture, *this, function.instructions) ||
      starts_thread(architecture, function.instructions)) {
    row = root_row(architecture);
    return true;
  }
  if (!function.body_row(site, row)) return false;
  if (site.exact && is_ordinary(architecture, row)) scan_frame(architecture, function, site, row);
  return true;
}

}  // namespace dwell::unwind
