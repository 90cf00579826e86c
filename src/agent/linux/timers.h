#pragma once

#include <csignal>
#include <cstdint>

namespace dwell::agent {

// Both timers send SIGTRAP, as the thread leaves the kernel. So they never interrupt a system call.
enum class TrapSource { kProgram, kPerfEvent, kTick };
TrapSource source_of(const siginfo_t& signal);

// A precise timer on a thread's CPU time.
class PerfEvent {
 public:
  // Opens it stopped. It stays closed if the kernel refuses, or the program may need the descriptor.
  void open(int tid);
  void close();

  bool is_open() const { return fd_ >= 0; }
  // Without privileges, it stays silent when it expires in the kernel.
  bool sees_kernel() const { return sees_kernel_; }
  // False once the program has closed or replaced the descriptor.
  bool is_intact() const;

  void start(int64_t period_ns) const;
  void set_period(int64_t period_ns) const;
  void stop() const;

 private:
  int fd_ = -1;
  uint64_t id_ = 0;
  bool sees_kernel_ = false;
};

// A POSIX timer on the calling thread's CPU time, which the kernel looks at only on its tick. It needs neither a
// descriptor nor privileges.
class TickTimer {
 public:
  void start(int64_t interval_ns);
  void stop();
  // For a child of fork, which inherits no timers.
  void forget() { id_ = -1; }

 private:
  int id_ = -1;
};

}  // namespace dwell::agent
