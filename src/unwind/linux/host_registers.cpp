#include "unwind/linux/host_registers.h"

namespace dwell::unwind {

#if defined(__x86_64__)

Registers registers_of(const mcontext_t& context) {
  Registers registers;
  registers.pc = context.gregs[REG_RIP];
  unsigned number = 0;
  for (const int index : {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8, REG_R9,
                          REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15}) {
    registers.set(number++, context.gregs[index]);
  }
  return registers;
}

Registers registers_of(const user_regs_struct& stopped) {
  Registers registers;
  registers.pc = stopped.rip;
  unsigned number = 0;
  for (const uint64_t value :
       {stopped.rax, stopped.rdx, stopped.rcx, stopped.rbx, stopped.rsi, stopped.rdi, stopped.rbp, stopped.rsp,
        stopped.r8, stopped.r9, stopped.r10, stopped.r11, stopped.r12, stopped.r13, stopped.r14, stopped.r15}) {
    registers.set(number++, value);
  }
  return registers;
}

#else

namespace {

// The two structures name their fields alike.
template <typename State>
Registers arm64_registers(const State& state) {
  Registers registers;
  registers.pc = state.pc;
  for (unsigned number = 0; number < arm64::kSp; ++number) registers.set(number, state.regs[number]);
  registers.set(arm64::kSp, state.sp);
  return registers;
}

}  // namespace

Registers registers_of(const mcontext_t& context) { return arm64_registers(context); }
Registers registers_of(const user_regs_struct& stopped) { return arm64_registers(stopped); }

#endif

}  // namespace dwell::unwind
