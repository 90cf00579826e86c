#include "unwind/x86_64/ocaml_rows.h"

#include "unwind/pattern.h"

namespace dwell::unwind::x86_64 {
namespace {

constexpr int kAny = kAnyByte;

// The end of an inline raise: pop %r11; jmp *%r11.
bool mend_jump_to_handler(const Bytes& function, Site site, Row& row) {
  if (!site.exact || !matches(function, site.address - 2, {0x41, 0x5b, 0x41, 0xff, 0xe3})) return false;
  row = {.cfa = {.base = kRsp}, .caller = Arrival::kFromJump};
  row.registers[kRip] = {RegisterRule::kInRegister, kR11};
  return true;
}

// A raise moves the stack pointer to record a backtrace, and does not say so:
// call caml_stash_backtrace; mov %r12, %rax; mov HANDLER, %rsp.
bool mend_backtrace_raise(const Bytes& function, Site site, Row& row) {
  constexpr uint64_t kEntrySize = 16;  // The test of whether backtraces are on.
  constexpr uint64_t kSetUpSize = 40;
  const uint64_t call =
      find_pattern(function, site.pc() - 8, site.pc() + kSetUpSize, {0xe8, kAny, kAny, kAny, kAny, 0x4c, 0x89, 0xe0});
  if (call == 0) return false;
  const uint64_t switch_stack = call + 8;
  CfaRule handler = {.base = kR14, .offset = 16};
  if (matches(function, switch_stack, {0x49, 0x8b, 0x66, kAny})) {
    handler.kind = CfaRule::kLoaded;
    handler.operand = *function.at(switch_stack + 3);
  } else if (!matches(function, switch_stack, {0x4c, 0x89, 0xf4})) {  // Before 4.10, r14 is the handler itself.
    return false;
  }
  // From 5.2, r13 keeps the raiser's stack pointer. Before, its pc is lost, and the stack goes on at the handler.
  if (const uint64_t save = find_pattern(function, call - kSetUpSize, call, {0x49, 0x89, 0xe5})) {
    const bool has_frame_pointer = matches(function, function.address, {0x55});
    row.cfa = {.base = site.pc() > save ? kR13 : kRsp, .offset = has_frame_pointer ? 16 : 8};
  } else if (site.pc() > function.address + kEntrySize) {
    row.cfa = handler;
    row.caller = Arrival::kFromReturn;
  }
  return true;
}

// A function grows the stack before it has a frame, yet the tables count that frame:
// push $SIZE; call caml_call_realloc_stack; pop %r10; jmp BODY.
bool mend_stack_growth(const Bytes& function, Site site, Row& row) {
  const uint64_t pc = site.pc();
  const uint64_t call = find_pattern(function, pc - 7, pc + 5, {0xe8, kAny, kAny, kAny, kAny, 0x41, 0x5a});
  if (call == 0 || !(matches(function, call + 7, {0xeb}) || matches(function, call + 7, {0xe9}))) return false;
  const uint64_t push = matches(function, call - 2, {0x6a}) ? call - 2 : call - 5;
  if (pc < push || (push == call - 5 && !matches(function, push, {0x68}))) return false;
  if (!site.exact && pc != call + 5) return false;
  row.cfa.offset = pc == push || pc == call + 7 ? 8 : 16;
  return true;
}

// With frame pointers, a switch between fibers counts the pop of rbp twice:
// mov (%r10), %rsp; mov 8(%r10), %r12; mov %r12, HANDLER; pop %rbp.
bool mend_fiber_switch(const Bytes& function, Site site, Row& row) {
  const Pattern pattern = {0x49, 0x8b, 0x22, 0x4d, 0x8b, 0x62, 0x08, 0x4d, 0x89, 0x66, kAny, 0x5d};
  const uint64_t start = site.exact ? find_pattern(function, site.address - 24, site.address, pattern) : 0;
  if (start == 0) return false;
  if (site.address < start + pattern.size()) {
    row.cfa.offset = 16;
  } else if (row.cfa.offset == 0) {
    row.cfa.offset = 8;
  }
  return true;
}

// With frame pointers, the tables miss the pop of rbp before a tail call.
void mend_tail_call(const Bytes& function, Site site, Row& row) {
  if (!site.exact || row.cfa.offset != 16 || row.registers[kRbp].kind != RegisterRule::kSame) return;
  const uint64_t pop = site.address - 1;
  const bool jumps = matches(function, pop, {0x5d, 0xe9}) || matches(function, pop, {0x5d, 0xeb}) ||
                     matches(function, pop, {0x5d, 0xff}) || matches(function, pop, {0x5d, 0x41, 0xff});
  constexpr uint64_t kStackCheckSize = 24;
  if (jumps && find_pattern(function, function.address, function.address + kStackCheckSize, {0x55, 0x48, 0x89, 0xe5})) {
    row.cfa.offset = 8;
  }
}

}  // namespace

void mend_ocaml_row(const Bytes& function, Site site, Row& row) {
  if (mend_jump_to_handler(function, site, row) || mend_backtrace_raise(function, site, row)) return;
  if (mend_stack_growth(function, site, row) || mend_fiber_switch(function, site, row)) return;
  mend_tail_call(function, site, row);
}

}  // namespace dwell::unwind::x86_64
