#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <cstdint>

#include "base/descriptor.h"

namespace dwell {

// Makes dwell transparent to signals while it lasts. One sent to dwell alone is passed on to the program. One sent to
// the whole process group, as Ctrl-C is, has reached the program already, and must not come twice. Nothing in a signal
// says which it was, so an idle child in the same group stands witness.
class SignalRelay {
 public:
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  // Readable when a signal has come, SIGCHLD and the agents' SIGURG included.
  int descriptor() const { return arrivals_.get(); }
  // Waits for a signal until `deadline_ns`, on CLOCK_MONOTONIC.
  void wait(int64_t deadline_ns) const;
  // Passes on what has come. With no `program`, it only notes a request to stop.
  void relay_to(pid_t program);
  bool was_asked_to_stop() const { return asked_to_stop_; }

  // Stops dwell as job control has stopped the program, so that the shell sees it. Returns on being continued.
  static void stop_like_program(int signal);
  // For a child of fork: brings back the actions and mask that dwell started with.
  void restore() const;

 private:
  bool reached_group(int signal) const;

  std::array<struct sigaction, 32> original_actions_ = {};
  sigset_t original_mask_ = {};
  Descriptor arrivals_;
  Descriptor arrivals_writer_;
  Descriptor witness_;
  pid_t witness_pid_ = 0;
  bool asked_to_stop_ = false;
};

}  // namespace dwell
