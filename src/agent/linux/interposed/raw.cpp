// The calls with which a program goes around the C library's wrappers, or forbids system calls.

#include <linux/seccomp.h>

#include <cerrno>
#include <cstdarg>

#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/process.h"
#include "agent/linux/trap_signal.h"

namespace dwell::agent {
namespace {

using Words = std::array<long, 6>;

Words read_words(va_list& arguments) {
  Words words;
  for (long& word : words) word = va_arg(arguments, long);
  va_end(arguments);
  return words;
}

template <typename T>
T* as(long word) {
  return reinterpret_cast<T*>(word);
}

// A filter may kill the program for the agent's system calls.
void before_seccomp() {
  if (process.sampling && process.is_current()) hand_over_to_recorder();
}

// The kernel's struct sigaction.
struct RawAction {
  sighandler_t handler;
  unsigned long flags;
  void (*restorer)();
  uint64_t mask;
};

long exchange_raw_trap_action(const RawAction* wanted, RawAction* previous) {
  struct sigaction action = {};
  if (wanted != nullptr) {
    action.sa_handler = wanted->handler;
    action.sa_flags = wanted->flags;
    action.sa_mask.__val[0] = wanted->mask;
  }
  exchange_action(SIGTRAP, wanted != nullptr ? &action : nullptr, &action);
  if (previous != nullptr) {
    *previous = {action.sa_handler, static_cast<unsigned>(action.sa_flags), action.sa_restorer,
                 action.sa_mask.__val[0]};
  }
  return 0;
}

bool is_mask_operation(long how) { return how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK; }

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE int prctl(int option, ...) noexcept {
  va_list arguments;
  va_start(arguments, option);
  const Words words = read_words(arguments);
  if (option == PR_SET_SECCOMP && (words[0] == SECCOMP_MODE_STRICT || words[1] != 0)) before_seccomp();
  return libc().prctl(option, words[0], words[1], words[2], words[3]);
}

DWELL_INTERPOSE long syscall(long number, ...) noexcept {
  va_list arguments;
  va_start(arguments, number);
  const Words words = read_words(arguments);
  const int first = words[0];
  switch (owns_trap_signal() ? number : -1) {
    case SYS_rt_sigaction:
      if (first != SIGTRAP) break;
      return exchange_raw_trap_action(as<RawAction>(words[1]), as<RawAction>(words[2]));
    case SYS_rt_sigprocmask:
      if (!is_mask_operation(first)) break;
      return sigprocmask(first, as<sigset_t>(words[1]), as<sigset_t>(words[2]));
    case SYS_sigaltstack:
      return sigaltstack(as<stack_t>(words[0]), as<stack_t>(words[1]));
    case SYS_execve:
      return execve(as<char>(words[0]), as<char*>(words[1]), as<char*>(words[2]));
    case SYS_execveat:
      return execveat(first, as<char>(words[1]), as<char*>(words[2]), as<char*>(words[3]), words[4]);
    case SYS_prctl:
      return prctl(first, words[1], words[2], words[3], words[4]);
    case SYS_seccomp:
      // Libraries probe for features with calls that are sure to fail.
      if (first == SECCOMP_SET_MODE_STRICT ? words[1] == 0 : first == SECCOMP_SET_MODE_FILTER && words[2] != 0) {
        before_seccomp();
      }
      break;
    default:
      break;
  }
  return libc().syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
