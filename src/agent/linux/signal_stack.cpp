#include "agent/linux/signal_stack.h"

#include <cerrno>

#include "agent/linux/kernel.h"

namespace dwell::agent {

void SignalStack::install() {
  // A sanitizer may have been here first.
  kernel(SYS_sigaltstack, nullptr, &programs_);
  if (programs_.ss_size < kSize) kernel(SYS_sigaltstack, &own_, nullptr);
}

void SignalStack::uninstall() { kernel(SYS_sigaltstack, &programs_, nullptr); }

int SignalStack::exchange(const stack_t* wanted, stack_t* previous) {
  stack_t real = {};
  kernel(SYS_sigaltstack, nullptr, &real);
  stack_t before = programs_;
  if ((before.ss_flags & SS_DISABLE) == 0) before.ss_flags |= real.ss_flags & SS_ONSTACK;
  if (wanted != nullptr) {
    constexpr size_t kKernelMinimum = 2048;
    const bool disables = (wanted->ss_flags & SS_DISABLE) != 0;
    if ((before.ss_flags & SS_ONSTACK) != 0) return -EPERM;
    if (!disables && wanted->ss_size < kKernelMinimum) return -ENOMEM;
    const stack_t& chosen = !disables && wanted->ss_size >= kSize ? *wanted : own_;
    if (chosen.ss_sp != real.ss_sp || chosen.ss_size != real.ss_size) {
      if (const long error = kernel(SYS_sigaltstack, &chosen, nullptr)) return error;
    }
    programs_ = disables ? stack_t{.ss_flags = SS_DISABLE} : *wanted;
  }
  if (previous != nullptr) *previous = before;
  return 0;
}

}  // namespace dwell::agent
