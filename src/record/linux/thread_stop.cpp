#include "record/linux/thread_stop.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <cerrno>

#include "record/clock.h"
#include "record/linux/proc.h"

namespace dwell {
namespace {

// The kernel's ERESTARTNOHAND: start the call again, unless a handler runs, and then fail with EINTR.
constexpr long kRestartUnlessHandled = -514;

bool is_own_child(int pid) { return status_field(read_proc(pid, "status"), "PPid") == getpid(); }

}  // namespace

std::unique_ptr<ThreadStop> ThreadStop::request(int pid, int tid) {
  if (ptrace(PTRACE_SEIZE, tid, nullptr, nullptr) != 0) return nullptr;
  ptrace(PTRACE_INTERRUPT, tid, nullptr, nullptr);
  return std::make_unique<ThreadStop>(pid, tid);
}

void ThreadStop::poll() {
  // Only a look: a stop that has been collected loses its signal if dwell dies, and the program's end is the session's.
  siginfo_t event = {};
  if (waitid(P_PID, tid_, &event, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) {
    // A thread that calls exec takes over the id of the process.
    if (std::exchange(tid_, pid_) == pid_) state_ = State::kGone;
    return;
  }
  if (event.si_pid == 0) return;
  if (event.si_code != CLD_TRAPPED) {
    if (tid_ != pid_ || !is_own_child(pid_)) waitpid(tid_, nullptr, __WALL | WNOHANG);
    state_ = State::kGone;
    return;
  }
  iovec destination = {&registers_, sizeof registers_};
  if (ptrace(PTRACE_GETREGSET, tid_, NT_PRSTATUS, &destination) != 0) return;
  state_ = State::kStopped;
  signal_ = event.si_status >> 8 == 0 ? event.si_status : 0;
  // Most calls restart by themselves. epoll_wait, sigtimedwait and sockets with timeouts do not. As the thread was
  // running an instant ago, none of its timeout has passed.
  const std::optional<StoppedCall> interrupted = call();
  if (interrupted && interrupted->result == -EINTR && interrupted->number != SYS_close)
    set_result(kRestartUnlessHandled);
}

ThreadStop::State ThreadStop::wait(int64_t patience_ns) {
  const int64_t deadline = now_ns() + patience_ns;
  // To yield here would hand a whole time slice to some other program, while the thread stands still.
  while (state_ == State::kStopping) {
    poll();
    if (now_ns() >= deadline) break;
  }
  return state_;
}

ThreadStop::~ThreadStop() {
  // Only a stopped thread can be let go, and one that is being killed has to be collected.
  const int64_t deadline = now_ns() + kSecond;
  while (now_ns() < deadline && wait(0) != State::kGone) {
    if (state_ == State::kStopped && ptrace(PTRACE_DETACH, tid_, nullptr, signal_) == 0) return;
    state_ = State::kStopping;
    usleep(50);
  }
}

#if defined(__x86_64__)

std::optional<StoppedCall> ThreadStop::call() const {
  const user_regs_struct& r = registers_;
  const auto number = static_cast<long>(r.orig_rax);
  if (number < 0) return std::nullopt;
  return StoppedCall{number, {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9}, static_cast<long>(r.rax)};
}

void ThreadStop::set_result(long result) {
  ptrace(PTRACE_POKEUSER, tid_, offsetof(user, regs.rax), result);
  registers_.rax = result;
}

#else

// arm64 has overwritten the call's first argument with its result by the time of the stop, so nothing can be redone.
std::optional<StoppedCall> ThreadStop::call() const { return std::nullopt; }
void ThreadStop::set_result(long /*result*/) {}

#endif

}  // namespace dwell
