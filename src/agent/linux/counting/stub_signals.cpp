#include "agent/linux/counting/stub_signals.h"

#include <sys/ucontext.h>

#include "agent/linux/counting/counters.h"
#include "agent/linux/counting/patched_code.h"
#include "agent/linux/libc.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

using FaultHandler = void (*)(int, siginfo_t*, void*);

constinit std::array<std::atomic<FaultHandler>, SIGSEGV + 1> fault_handlers = {};

bool is_finding_edge(uint64_t pc) {
  return pc >= reinterpret_cast<uint64_t>(dwell_find_edge) && pc < reinterpret_cast<uint64_t>(dwell_find_edge_end);
}

void translate_sample(unwind::Registers& registers) {
  const std::optional<CodeOrigin> origin = origin_of(registers.pc);
  if (is_finding_edge(registers.pc) || (origin && origin->kind == wire::Origin::kCounting)) {
    registers.pc = reinterpret_cast<uint64_t>(dwell_find_edge);
    return;
  }
  if (!origin) return;
  registers.pc = origin->address;
  uint64_t sp = 0;
  if (origin->kind == wire::Origin::kPushed && registers.get(unwind::kHost.sp, sp)) {
    registers.set(unwind::kHost.sp, sp + sizeof sp);
  }
}

void on_fault(int number, siginfo_t* signal, void* context) {
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const uint64_t real_pc = registers[REG_RIP];
  const std::optional<CodeOrigin> origin = origin_of(is_finding_edge(real_pc) ? registers[REG_R11] : real_pc);
  if (!origin) return fault_handlers[number].load()(number, signal, context);
  registers[REG_RIP] = origin->address;
  fault_handlers[number].load()(number, signal, context);
  const uint64_t wanted_pc = registers[REG_RIP];
  registers[REG_RIP] = wanted_pc == origin->address ? real_pc : moved_after(real_pc, wanted_pc);
}

// The kernel passes a context to every handler on x86-64, so the program's flags can stay as they are.
int set_fault_action(int number, const struct sigaction* wanted, struct sigaction* previous) {
  if (number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL) {
    return libc().sigaction(number, wanted, previous);
  }
  const FaultHandler before = fault_handlers[number];
  struct sigaction wrapped = {};
  if (wanted != nullptr && wanted->sa_handler != SIG_DFL && wanted->sa_handler != SIG_IGN && process.is_current()) {
    wrapped = *wanted;
    if (wanted->sa_sigaction != on_fault) fault_handlers[number] = wanted->sa_sigaction;
    wrapped.sa_sigaction = on_fault;
    wanted = &wrapped;
  }
  const int result = libc().sigaction(number, wanted, previous);
  if (result == 0 && previous != nullptr && previous->sa_sigaction == on_fault) previous->sa_sigaction = before;
  return result;
}

}  // namespace

void hide_stubs_from_signals() {
  mode_hooks.translate_sample = translate_sample;
  mode_hooks.set_action = set_fault_action;
}

}  // namespace dwell::agent
