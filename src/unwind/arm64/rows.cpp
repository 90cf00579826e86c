#include "unwind/arm64/rows.h"

#include <algorithm>
#include <initializer_list>

#include "unwind/arm64/effects.h"
#include "unwind/cursor.h"
#include "unwind/frame_scan.h"

namespace dwell::unwind::arm64 {
namespace {

constexpr uint32_t kAnyWord = 0;

// Which of these instructions is at `pc`, if they are there; or -1.
int place_in(const Bytes& text, uint64_t pc, std::initializer_list<uint32_t> sequence) {
  for (int place = 0; place < std::ssize(sequence); ++place) {
    Cursor cursor(text.from(pc - 4 * place));
    bool same = true;
    for (const uint32_t word : sequence) same = same && (cursor.read<uint32_t>() == word || word == kAnyWord);
    if (same && cursor.ok()) return place;
  }
  return -1;
}

// For two words at `base`, of which the second is where to go on.
Row pair_row(uint8_t base, Arrival caller) {
  Row row = {.cfa = {.base = base, .offset = 16}, .caller = caller};
  row.registers[kLr] = {RegisterRule::kAtOffset, -8};
  return row;
}

bool signal_return_row(const Bytes& text, Site site, Row& row) {
  // mov x8, #__NR_rt_sigreturn; svc #0
  if (place_in(text, site.pc(), {0xd2801168, 0xd4000001}) < 0) return false;
  // The stack holds a siginfo_t and a ucontext_t, whose registers are x0 to x30, sp and pc.
  constexpr int32_t kSavedRegisters = 128 + 176 + 8;
  row = {.cfa = {.base = kSp}, .caller = Arrival::kInterrupted};
  for (int32_t number = 0; number <= kSp; ++number) {
    row.registers[number] = {RegisterRule::kAtOffset, kSavedRegisters + 8 * number};
  }
  row.interrupted_pc = {RegisterRule::kAtOffset, kSavedRegisters + 8 * (kSp + 1)};
  return true;
}

// The PLT's way to the lazy binder, after a `bti` if it has one: stp x16, x30, [sp, #-16]!; adrp; ldr; add; br x17.
// The binder's table says nothing of those two words until it has passed its own `bti`, before stp x8, x9, [sp,
// #-208]!.
bool lazy_entry_row(const Bytes& text, Site site, Row& row) {
  constexpr uint32_t kBti = 0xd503245f, kNop = 0xd503201f, kSaveArguments = 0xa9b327e8;
  if (!site.exact) return false;
  const int place = place_in(text, site.pc(), {kAnyWord, 0xa9bf7bf0, kAnyWord, kAnyWord, kAnyWord, 0xd61f0220});
  const bool enters_binder =
      place_in(text, site.pc(), {kBti, kSaveArguments}) == 0 || place_in(text, site.pc(), {kNop, kSaveArguments}) == 0;
  if (place < 0 && !enters_binder) return false;
  row = {.cfa = {.base = kSp, .offset = place >= 2 || enters_binder ? 16 : 0}};
  return true;
}

// OCaml 5 grows the stack in code that lies before the function, and before its table entry:
// mov x16, #SIZE; stp x16, x30, [sp, #-16]!; bl caml_call_realloc_stack; ldp x16, x30, [sp], #16.
bool stack_growth_row(const Bytes& text, Site site, Row& row) {
  const int place = place_in(text, site.pc(), {kAnyWord, 0xa9bf7bf0, kAnyWord, 0xa8c17bf0});
  if (site.exact ? place < 0 : place != 3) return false;
  row = place < 2 ? Row{.cfa = {.base = kSp}} : pair_row(kSp, Arrival::kFromCall);
  return true;
}

// An OCaml raise: mov sp, x26; ldp x26, x16, [sp], #16; br x16. Before version 5 it has two loads.
bool raise_row(const Bytes& text, Site site, Row& row) {
  constexpr uint32_t kCutStack = 0x9100035f, kJumpToX16 = 0xd61f0200;
  const int place = std::max(place_in(text, site.pc(), {kCutStack, 0xa8c143fa, kJumpToX16}),
                             place_in(text, site.pc(), {kCutStack, 0xf94007f0, 0xf84107fa, kJumpToX16}));
  if (!site.exact || place < 1) return false;
  row = pair_row(kSp, Arrival::kFromJump);
  if (place_in(text, site.pc(), {kJumpToX16}) == 0) {
    row.cfa.offset = 0;
    row.registers[kLr] = {RegisterRule::kInRegister, 16};
  }
  return true;
}

// To record a backtrace, a raise makes a call without saving its return address, so the stack goes on at the handler:
// mov x3, x26; bl caml_stash_backtrace; mov x0, x19; b. OCaml 5 changes stacks before the call.
bool backtrace_raise_row(const Bytes& text, Site site, Row& row) {
  constexpr uint32_t kPassHandler = 0xaa1a03e3, kGetException = 0xaa1303e0, kHandlerRegister = 26;
  const int place =
      std::max(place_in(text, site.pc(), {kPassHandler, kAnyWord, kGetException, kAnyWord}),
               place_in(text, site.pc(), {kPassHandler, kAnyWord, 0x9100021f, kAnyWord, kGetException, kAnyWord}));
  // Compiled C could have these instructions too, but would have saved the link register.
  if (place < 1 || row.registers[kLr].kind != RegisterRule::kSame) return false;
  row = pair_row(kHandlerRegister, Arrival::kFromReturn);
  return true;
}

// OCaml 5.2 and 5.3 push x29 around a call to C, and do not say so:
// str x29, [sp, #-16]!; mov x29, sp; ldr x16, C_STACK; mov sp, x16; bl; mov sp, x29; ldr x29, [sp], #16.
void mend_call_to_c(const Bytes& function, Site site, Row& row) {
  const auto sequence = {0xf81f0ffdU, 0x910003fdU, kAnyWord, 0x9100021fU, kAnyWord, 0x910003bfU, 0xf84107fdU};
  if (place_in(function, site.pc(), sequence) < 1 || row.registers[kFp].kind != RegisterRule::kSame) return;
  row.cfa.offset += 16;
  row.registers[kFp] = {RegisterRule::kAtOffset, -row.cfa.offset};
}

// OCaml says that the link register is saved one instruction too soon.
void mend_early_save(const Bytes& function, Site site, Row& row) {
  if (!site.exact || row.cfa.base != kSp) return;
  const Effect effect = effect_of(function.from(site.address));
  for (const Effect::Move& move : effect.moves()) {
    RegisterRule& rule = row.registers[move.reg];
    const bool fills_slot = move.base == kSp && move.offset == row.cfa.offset + rule.operand;
    if (move.kind == Effect::Move::kStore && rule.kind == RegisterRule::kAtOffset && fills_slot) rule = {};
  }
}

// Compilers for Linux put the frame record anywhere in a frame, so only a return tells its size.
class UnknownFunction final : public PartlyKnownFunction {
 public:
  explicit UnknownFunction(const Bytes& all_text) : PartlyKnownFunction(all_text, {}) {}
  bool body_row(Site /*site*/, Row& /*row*/) const override { return false; }
};

// glibc's lazy binder leaves out of its frame the two words that the PLT has pushed, the second being the link
// register.
void mend_lazy_binder(Row& row) {
  const RegisterRule link = row.registers[kLr];
  if (row.cfa.base != kSp || link.kind != RegisterRule::kAtOffset || link.operand != 8) return;
  row.cfa.offset += 16;
  for (RegisterRule& rule : row.registers) {
    if (rule.kind != RegisterRule::kAtOffset) continue;
    rule.operand -= 16;
    // Its table also keeps the slots that it has popped, where a signal's frame may now lie.
    if (row.cfa.offset + rule.operand < 0) rule = {};
  }
}

}  // namespace

bool stub_row(const Bytes& text, Site site, Row& row) {
  return signal_return_row(text, site, row) || lazy_entry_row(text, site, row) || stack_growth_row(text, site, row) ||
         raise_row(text, site, row);
}

void mend_row(const Bytes& function, Site site, Row& row) {
  if (row.cfa.kind != CfaRule::kRegister || backtrace_raise_row(function, site, row)) return;
  mend_lazy_binder(row);
  mend_call_to_c(function, site, row);
  mend_early_save(function, site, row);
}

void improve_guess(const Bytes& text, Site site, Row& row) {
  scan_frame(kArm64, UnknownFunction(text), site, row);
  row.guessed = true;
}

bool ends_with_call(uint64_t preceding_bytes) {
  return effect_of({reinterpret_cast<const uint8_t*>(&preceding_bytes) + 4, 4, 0}).flow == Effect::kCall;
}

}  // namespace dwell::unwind::arm64
