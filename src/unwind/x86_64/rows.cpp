#include "unwind/x86_64/rows.h"

#include "unwind/pattern.h"
#include "unwind/x86_64/decoder.h"
#include "unwind/x86_64/ocaml_rows.h"
#include "unwind/x86_64/return_scan.h"

namespace dwell::unwind::x86_64 {
namespace {

Row signal_frame_row() {
  // The stack holds a ucontext_t, whose registers begin 40 bytes in.
  constexpr std::array kSavedOrder = {kR8,  kR9,  kR10, kR11, kR12, kR13, kR14, kR15, kRdi,
                                      kRsi, kRbp, kRbx, kRdx, kRax, kRcx, kRsp, kRip};
  Row row = {.cfa = {.base = kRsp}, .caller = Arrival::kInterrupted};
  int32_t offset = 40;
  for (const Register number : kSavedOrder) {
    row.registers[number] = {RegisterRule::kAtOffset, offset};
    offset += 8;
  }
  return row;
}

// Where GCC realigns the stack, it says that rbp is saved at [rbp] even after the epilogue has restored it.
void mend_realigned_epilogue(const Bytes& function, Site site, Row& row) {
  if (!site.exact || row.cfa.kind != CfaRule::kRegister || row.registers[kRbp].kind != RegisterRule::kAtExpression)
    return;
  // leave or pop %rbp; lea OFFSET(%rNN), %rsp
  const bool just_restored = matches(function, site.address - 1, {0xc9, 0x49, 0x8d}) ||
                             matches(function, site.address - 1, {0x5d, 0x49, 0x8d});
  if (just_restored || row.cfa.base == kRsp) row.registers[kRbp] = {};
}

}  // namespace

bool stub_row(const Bytes& text, Site site, Row& row) {
  const uint64_t pc = site.pc();
  // mov $__NR_rt_sigreturn, %rax; syscall
  const Pattern sigreturn = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
  if (matches(text, pc, sigreturn) || matches(text, pc - 7, sigreturn)) {
    row = signal_frame_row();
    return true;
  }
  // mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi
  const Pattern coroutine_end = {0x48, 0x89, 0xdc, 0x48, 0x8b, 0x3c, 0x24, 0x48, 0x85, 0xff};
  // musl's clone: call *%r9; mov %eax, %edi; xor %eax, %eax; mov $__NR_exit, %al
  const Pattern thread_end = {0x41, 0xff, 0xd1, 0x89, 0xc7, 0x31, 0xc0, 0xb0, 0x3c};
  const Pattern endbr64 = {0xf3, 0x0f, 0x1e, 0xfa};
  if (matches(text, matches(text, pc, endbr64) ? pc + 4 : pc, coroutine_end) || matches(text, pc - 3, thread_end)) {
    row = root_row(kX86_64);
    return true;
  }
  return false;
}

void mend_row(const Bytes& function, Site site, Row& row) {
  mend_realigned_epilogue(function, site, row);
  // Each other known mistake is a wrong offset from rsp, in a frame of the usual kind.
  if (row.cfa.kind != CfaRule::kRegister || row.cfa.base != kRsp) return;
  if (row.registers[kRip].kind != RegisterRule::kAtOffset) return;
  Row scanned;
  if (site.exact && scan_epilogue(function, site.address, scanned) && scanned.cfa.base == kRsp) {
    if (scanned.cfa.offset != row.cfa.offset) row = scanned;
    row.caller = scanned.caller;
  } else {
    mend_ocaml_row(function, site, row);
  }
}

void improve_guess(const Bytes& text, Site site, Row& row) {
  Row scanned;
  const bool returns = scan_to_return(text, site, scanned);
  // musl's roots have no tables. Each calls a function through a pointer, and passes the result to one that exits.
  const bool passes_result_on =
      !site.exact && (matches(text, site.pc() - 2, {0xff, kAnyByte, 0x89, 0xc7, 0xe8}) ||
                      matches(text, site.pc() - 2, {0xff, kAnyByte, 0x48, 0x89, 0xc7, 0xe8}) ||
                      matches(text, site.pc() - 3, {0xff, kAnyByte, kAnyByte, 0x48, 0x89, 0xc7, 0xe8}));
  if (passes_result_on && (!returns || scanned.cfa.offset % 16 != 0)) {
    row = root_row(kX86_64);
  } else if (returns) {
    row = scanned;
    row.guessed = true;
  }
}

bool ends_with_call(uint64_t preceding_bytes) {
  const Bytes bytes = {reinterpret_cast<const uint8_t*>(&preceding_bytes), sizeof preceding_bytes, 0};
  for (uint64_t length = 2; length < bytes.size; ++length) {
    Instruction instruction;
    if (decode(bytes.from(bytes.size - length), instruction) && instruction.length == length && instruction.is_call()) {
      return true;
    }
  }
  return false;
}

}  // namespace dwell::unwind::x86_64
