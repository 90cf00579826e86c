#include "record/signal_relay.h"

#include <fcntl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "record/clock.h"

namespace dwell {
namespace {

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr std::array kCaughtSignals = {SIGINT,   SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM,
                                       SIGWINCH, SIGTSTP, SIGCONT, SIGCHLD, SIGURG,  SIGPIPE, SIGXFSZ};
// These are about dwell itself. Catching the last two turns them into errors of the write.
constexpr std::array kOwnSignals = {SIGCHLD, SIGURG, SIGPIPE, SIGXFSZ};

volatile sig_atomic_t arrivals_fd = -1;

void note_arrival(int signal) {
  const int error = errno;
  const char number = signal;
  [[maybe_unused]] const ssize_t written = write(arrivals_fd, &number, 1);
  errno = error;
}

std::pair<Descriptor, Descriptor> socket_pair(int status_flags) {
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) fail_errno("cannot make a socket pair");
  for (const int end : ends) {
    fcntl(end, F_SETFD, FD_CLOEXEC);
    fcntl(end, F_SETFL, status_flags);
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// With every signal blocked, answers whether each that it is asked about is pending. It ends when dwell does.
[[noreturn]] void stand_witness(int socket) {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
  for (char signal = 0; read(socket, &signal, 1) == 1;) {
    // The kernel signals a group's members one by one.
    usleep(2000);
    sigset_t signals;
    sigpending(&signals);
    const char pending = sigismember(&signals, signal);
    sigemptyset(&signals);
    sigaddset(&signals, signal);
    int taken = 0;
    if (pending == 1) sigwait(&signals, &taken);
    if (write(socket, &pending, 1) != 1) break;
  }
  _exit(0);
}

}  // namespace

SignalRelay::SignalRelay() {
  std::tie(arrivals_, arrivals_writer_) = socket_pair(O_NONBLOCK);
  arrivals_fd = arrivals_writer_.get();
  auto [ours, theirs] = socket_pair(0);
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, &original_mask_);

  struct sigaction action = {};
  action.sa_handler = note_arrival;
  action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
  signals = original_mask_;
  for (const int signal : kCaughtSignals) {
    sigaction(signal, &action, &original_actions_[signal]);
    sigdelset(&signals, signal);
  }
  witness_pid_ = fork();
  if (witness_pid_ == 0) {
    close(ours.get());
    stand_witness(theirs.get());
  }
  witness_ = std::move(ours);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
}

SignalRelay::~SignalRelay() {
  if (witness_pid_ > 0) {
    kill(witness_pid_, SIGKILL);
    waitpid(witness_pid_, nullptr, 0);
  }
  restore();
}

void SignalRelay::restore() const {
  for (const int signal : kCaughtSignals) sigaction(signal, &original_actions_[signal], nullptr);
  sigprocmask(SIG_SETMASK, &original_mask_, nullptr);
}

void SignalRelay::wait(int64_t deadline_ns) const {
  const int64_t remaining = std::max<int64_t>(0, deadline_ns - now_ns());
  const timespec timeout = {remaining / kSecond, remaining % kSecond};
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(descriptor(), &readable);
  pselect(descriptor() + 1, &readable, nullptr, nullptr, &timeout, nullptr);
}

bool SignalRelay::reached_group(int signal) const {
  char message = signal;
  return write(witness_.get(), &message, 1) == 1 && read(witness_.get(), &message, 1) == 1 && message == 1;
}

void SignalRelay::relay_to(pid_t program) {
  for (char signal = 0; read(descriptor(), &signal, 1) == 1;) {
    if (std::ranges::count(kOwnSignals, signal) != 0) continue;
    const bool is_ignored = original_actions_[signal].sa_handler == SIG_IGN;
    asked_to_stop_ |= std::ranges::count(kEndingSignals, signal) != 0 && (!is_ignored || program == 0);
    if (program == 0) continue;
    if (!reached_group(signal) || getpgid(program) != getpgrp()) kill(program, signal);
  }
}

void SignalRelay::stop_like_program(int signal) {
  struct sigaction caught = {};
  struct sigaction standard = {};
  standard.sa_handler = SIG_DFL;
  sigaction(signal, &standard, &caught);
  raise(signal);
  sigaction(signal, &caught, nullptr);
}

}  // namespace dwell
