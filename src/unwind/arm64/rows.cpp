#include "unwind/arm64/rows.h"

#include "unwind/pattern.h"

namespace dwell::unwind::arm64 {

bool stub_row(const Bytes& text, Site site, Row& row) {
  // mov x8, #__NR_rt_sigreturn; svc #0
  const Pattern sigreturn = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
  if (!matches(text, site.pc(), sigreturn) && !matches(text, site.pc() - 4, sigreturn)) return false;
  // The stack holds a siginfo_t and a ucontext_t, whose registers are x0 to x30, sp and pc.
  constexpr int32_t kSavedRegisters = 128 + 176 + 8;
  row = {.cfa = {.base = kSp}, .caller = Arrival::kInterrupted};
  for (int32_t number = 0; number <= kSp; ++number) {
    row.registers[number] = {RegisterRule::kAtOffset, kSavedRegisters + 8 * number};
  }
  row.interrupted_pc = {RegisterRule::kAtOffset, kSavedRegisters + 8 * (kSp + 1)};
  return true;
}

void improve_guess(Site site, Row& row) {
  // Innermost code without tables is a stub or a leaf, which leaves the link register and the stack alone.
  if (site.exact) row = {.cfa = {.base = kSp}, .guessed = true};
}

bool ends_with_call(uint64_t preceding_bytes) {
  const uint32_t instruction = preceding_bytes >> 32;
  const bool is_bl = (instruction & 0xfc000000) == 0x94000000;
  const bool is_blr = (instruction & 0xfefff000) == 0xd63f0000;  // With or without authentication.
  return is_bl || is_blr;
}

}  // namespace dwell::unwind::arm64
