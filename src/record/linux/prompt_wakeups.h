#pragma once

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace dwell {

// On a busy machine a thread that wakes may have to wait for the kernel's tick, and samples would then fall in step
// with it. One that asks for a short time slice goes first. This needs no privileges, and does nothing before
// Linux 6.12.
class PromptWakeups {
 public:
  PromptWakeups() { set_slice(100'000); }
  PromptWakeups(const PromptWakeups&) = delete;
  PromptWakeups& operator=(const PromptWakeups&) = delete;
  // The next program that dwell starts must not inherit it.
  ~PromptWakeups() { set_slice(0); }

 private:
  static void set_slice(uint64_t ns) {
    // The kernel's struct sched_attr, whose header clashes with the C library's.
    struct {
      uint32_t size, policy;
      uint64_t flags;
      int32_t nice;
      uint32_t priority;
      uint64_t runtime, deadline, period;
    } attributes = {};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER)
      return;
    attributes.runtime = ns;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
  }
};

}  // namespace dwell
