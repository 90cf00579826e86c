#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "record/signal_relay.h"

namespace dwell {

// The program that dwell started.
class Child {
 public:
  // Returns once the program has replaced the forked process. Throws LaunchError.
  Child(const std::string& program, const std::vector<std::string>& command, char* const* environment,
        const SignalRelay& signals);

  pid_t pid() const { return pid_; }

  // Notices its end without waiting, and follows it into a job control stop.
  void poll();
  // As a shell gives it, once it has ended.
  std::optional<int> status() const { return status_; }
  // With that of the descendants that it waited for.
  int64_t cpu_ns() const { return cpu_ns_; }

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
  int64_t cpu_ns_ = 0;
};

}  // namespace dwell
