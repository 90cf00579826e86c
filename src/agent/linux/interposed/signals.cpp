// The program's calls about signals.

#include <cerrno>

#include "agent/linux/libc.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"
#include "agent/linux/thread_pool.h"
#include "agent/linux/trap_signal.h"

namespace dwell::agent {
namespace {

int as_libc_result(int error) {
  if (error == 0) return 0;
  errno = error;
  return -1;
}

sighandler_t exchange_handler(int number, sighandler_t handler, int flags, sighandler_t (*next)(int, sighandler_t)) {
  const bool is_hooked = mode_hooks.set_action != nullptr && (number == SIGSEGV || number == SIGBUS);
  if ((number != SIGTRAP && !is_hooked) || !owns_trap_signal()) return next(number, handler);
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  exchange_action(number, &action, &action);
  return action.sa_handler;
}

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE int sigaction(int number, const struct sigaction* wanted, struct sigaction* previous) noexcept {
  return exchange_action(number, wanted, previous);
}

DWELL_INTERPOSE sighandler_t signal(int number, sighandler_t handler) noexcept {
  return exchange_handler(number, handler, SA_RESTART, libc().signal);
}

DWELL_INTERPOSE sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return exchange_handler(number, handler, SA_RESETHAND | SA_NODEFER, libc().sysv_signal);
}

// What signal() becomes under a strict -std=c99.
DWELL_INTERPOSE sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return sysv_signal(number, handler);
}

// The C library builds these on its own sigaction(), out of the agent's sight.
DWELL_INTERPOSE sighandler_t bsd_signal(int number, sighandler_t handler) noexcept { return signal(number, handler); }
DWELL_INTERPOSE sighandler_t ssignal(int number, sighandler_t handler) noexcept { return signal(number, handler); }
DWELL_INTERPOSE int sigignore(int number) noexcept { return signal(number, SIG_IGN) == SIG_ERR ? -1 : 0; }

DWELL_INTERPOSE sighandler_t sigset(int number, sighandler_t handler) noexcept {
  sigset_t mask = {};
  struct sigaction action = {};
  action.sa_handler = handler;
  const bool holds = handler == SIG_HOLD;
  if (sigaddset(&mask, number) != 0 || exchange_action(number, holds ? nullptr : &action, &action) != 0) return SIG_ERR;
  exchange_mask(holds ? SIG_BLOCK : SIG_UNBLOCK, &mask, &mask);
  return sigismember(&mask, number) == 1 ? SIG_HOLD : action.sa_handler;
}

DWELL_INTERPOSE int pthread_sigmask(int how, const sigset_t* wanted, sigset_t* previous) noexcept {
  return exchange_mask(how, wanted, previous);
}

DWELL_INTERPOSE int sigprocmask(int how, const sigset_t* wanted, sigset_t* previous) noexcept {
  return as_libc_result(exchange_mask(how, wanted, previous));
}

DWELL_INTERPOSE int sigpending(sigset_t* pending) noexcept {
  const int result = libc().sigpending(pending);
  if (result == 0 && has_pending_trap()) sigaddset(pending, SIGTRAP);
  return result;
}

// The handler that ends the wait runs under this mask, and is to be sampled.
DWELL_INTERPOSE int sigsuspend(const sigset_t* mask) {
  if (!owns_trap_signal()) return libc().sigsuspend(mask);
  sigset_t real = *mask;
  sigdelset(&real, SIGTRAP);
  if (!program_blocks_trap() || sigismember(mask, SIGTRAP) == 1) return libc().sigsuspend(&real);

  // It waits for its own SIGTRAP, which may have come already.
  sigset_t trap = {};
  sigaddset(&trap, SIGTRAP);
  const bool has_come = has_pending_trap();
  exchange_mask(SIG_UNBLOCK, &trap, nullptr);
  if (!has_come) libc().sigsuspend(&real);
  exchange_mask(SIG_BLOCK, &trap, nullptr);
  return as_libc_result(EINTR);
}

DWELL_INTERPOSE int sigaltstack(const stack_t* wanted, stack_t* previous) noexcept {
  ThreadSampler* thread = signalled_thread();
  if (thread == nullptr || !process.is_current()) return libc().sigaltstack(wanted, previous);
  return as_libc_result(-thread->signal_stack.exchange(wanted, previous));
}
