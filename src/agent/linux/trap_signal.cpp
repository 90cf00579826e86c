#include "agent/linux/trap_signal.h"

#include <atomic>
#include <cerrno>
#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"
#include "agent/linux/thread_pool.h"

namespace dwell::agent {
namespace {

constexpr uint64_t kTrapBit = uint64_t{1} << (SIGTRAP - 1);

struct ThreadView {
  bool blocked;
  bool pending;
  siginfo_t pending_signal;
};

constinit bool taken_over = false;
constinit struct sigaction programs_action = {};
// A bit for each signal whose handler, as the program set it, blocks SIGTRAP.
constinit std::atomic<uint64_t> handlers_that_block = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadView view = {};

uint64_t change_real_mask(int how, uint64_t signals) {
  uint64_t before = 0;
  kernel(SYS_rt_sigprocmask, how, &signals, &before, kSignalSetSize);
  return before;
}

uint64_t bits_of(const sigset_t& set) { return set.__val[0]; }

void send_to_self(siginfo_t signal) {
  kernel(SYS_rt_tgsigqueueinfo, kernel(SYS_getpid), kernel(SYS_gettid), SIGTRAP, &signal);
}

void set_real_action(sighandler_t action) {
  struct sigaction plain = {};
  plain.sa_handler = action;
  libc().sigaction(SIGTRAP, &plain, nullptr);
}

void deliver_to_program(siginfo_t* signal, ucontext_t* context) {
  const bool from_instruction = signal->si_code > 0;
  if (view.blocked && !from_instruction) {
    if (!std::exchange(view.pending, true)) view.pending_signal = *signal;
    return;
  }
  const struct sigaction action = programs_action;
  if (action.sa_handler == SIG_IGN && !from_instruction) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    set_real_action(SIG_DFL);
    return send_to_self(*signal);
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) programs_action.sa_handler = SIG_DFL;
  change_real_mask(SIG_SETMASK, (bits_of(context->uc_sigmask) | bits_of(action.sa_mask)) & ~kTrapBit);
  action.sa_sigaction(SIGTRAP, signal, context);
}

void on_trap(int /*number*/, siginfo_t* signal, void* raw_context) {
  auto* context = static_cast<ucontext_t*>(raw_context);
  const TrapSource source = source_of(*signal);
  if (source == TrapSource::kProgram) return deliver_to_program(signal, context);
  if (ThreadSampler* thread = signalled_thread()) thread->on_signal(source, context->uc_mcontext);
}

void install_handler(struct sigaction* previous = nullptr) {
  // Only the program's own SIGTRAP can interrupt a system call, so it decides whether that restarts.
  const bool has_handler = programs_action.sa_handler != SIG_DFL && programs_action.sa_handler != SIG_IGN;
  struct sigaction action = {};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | (has_handler ? programs_action.sa_flags & SA_RESTART : SA_RESTART);
  // Even the C library's own signals, which sigfillset() leaves out: one of them cancels the thread.
  action.sa_mask.__val[0] = ~uint64_t{0};
  libc().sigaction(SIGTRAP, &action, previous);
}

int exchange_other_action(int number, const struct sigaction* wanted, struct sigaction* previous) {
  struct sigaction unmasked = wanted != nullptr ? *wanted : (struct sigaction){};
  const bool blocks = (bits_of(unmasked.sa_mask) & kTrapBit) != 0;
  sigdelset(&unmasked.sa_mask, SIGTRAP);
  const auto set_action = mode_hooks.set_action != nullptr ? mode_hooks.set_action : libc().sigaction;
  if (set_action(number, wanted != nullptr ? &unmasked : nullptr, previous) != 0) return -1;
  const uint64_t bit = uint64_t{1} << (number - 1);
  const bool blocked_before = (handlers_that_block & bit) != 0;
  if (previous != nullptr && blocked_before) sigaddset(&previous->sa_mask, SIGTRAP);
  if (wanted != nullptr && blocks != blocked_before && process.is_current()) handlers_that_block ^= bit;
  return 0;
}

}  // namespace

void take_over_trap_signal() {
  install_handler(&programs_action);
  inherit_trap_mask(false);
  taken_over = true;
}

bool owns_trap_signal() { return taken_over; }

int exchange_action(int number, const struct sigaction* wanted, struct sigaction* previous) {
  if (!taken_over) return libc().sigaction(number, wanted, previous);
  if (number != SIGTRAP) return exchange_other_action(number, wanted, previous);
  const struct sigaction before = programs_action;
  if (wanted != nullptr && process.is_current()) {
    programs_action = *wanted;
    install_handler();
  } else if (wanted != nullptr) {
    libc().sigaction(SIGTRAP, wanted, nullptr);
  }
  if (previous != nullptr) *previous = before;
  return 0;
}

int exchange_mask(int how, const sigset_t* wanted, sigset_t* previous) {
  if (!taken_over) return libc().pthread_sigmask(how, wanted, previous);
  const bool was_blocked = view.blocked;
  bool blocked = was_blocked;
  sigset_t real = {};
  if (wanted != nullptr) {
    const bool named = (bits_of(*wanted) & kTrapBit) != 0;
    if (named || how == SIG_SETMASK) blocked = named && how != SIG_UNBLOCK;
    real.__val[0] = how == SIG_UNBLOCK ? bits_of(*wanted) : bits_of(*wanted) & ~kTrapBit;
  }
  if (const int error = libc().pthread_sigmask(how, wanted != nullptr ? &real : nullptr, previous)) return error;
  if (previous != nullptr && was_blocked) previous->__val[0] |= kTrapBit;
  if (blocked != was_blocked && process.is_current()) {
    view.blocked = blocked;
    if (!blocked && std::exchange(view.pending, false)) send_to_self(view.pending_signal);
  }
  return 0;
}

bool program_blocks_trap() { return view.blocked; }
bool has_pending_trap() { return view.pending; }
void forget_pending_trap() { view.pending = false; }

void inherit_trap_mask(bool blocked) {
  view.blocked = (change_real_mask(SIG_UNBLOCK, kTrapBit) & kTrapBit) != 0 || blocked;
}

// A child of vfork has set a mask of its own for real, which its parent's view must not override.
RealTrapState::RealTrapState()
    : blocked_(view.blocked && process.is_current()), ignored_(programs_action.sa_handler == SIG_IGN) {
  if (blocked_) change_real_mask(SIG_BLOCK, kTrapBit);
  if (ignored_) set_real_action(SIG_IGN);
}

RealTrapState::~RealTrapState() {
  const int error = errno;
  if (ignored_) install_handler();
  if (blocked_) change_real_mask(SIG_UNBLOCK, kTrapBit);
  errno = error;
}

}  // namespace dwell::agent
