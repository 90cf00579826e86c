#pragma once

#include <sys/user.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

namespace dwell {

// A system call that a stopped thread was leaving.
struct StoppedCall {
  long number;
  std::array<uint64_t, 6> arguments;
  long result;
};

// Stops one thread for one sample. dwell is its tracer only meanwhile: a lasting tracer would delay its signals, make
// ignored ones interrupt it, and keep debuggers and setuid from working. If dwell dies, the kernel lets it go.
class ThreadStop {
 public:
  enum class State { kStopping, kStopped, kGone };

  // Null if the thread cannot be traced just now.
  static std::unique_ptr<ThreadStop> request(int pid, int tid);
  ThreadStop(int pid, int tid) : pid_(pid), tid_(tid) {}
  ThreadStop(const ThreadStop&) = delete;
  ThreadStop& operator=(const ThreadStop&) = delete;
  // Resumes it, with any signal that it was about to take.
  ~ThreadStop();

  // Waits no longer than `patience_ns`: a thread stops only once it has a processor, and is not waiting for a disk.
  State wait(int64_t patience_ns);

  // These need it stopped.
  const user_regs_struct& registers() const { return registers_; }
  // The call that the stop itself may have cut short.
  std::optional<StoppedCall> call() const;
  void set_result(long result);

 private:
  void poll();

  int pid_;
  int tid_;
  State state_ = State::kStopping;
  int signal_ = 0;
  user_regs_struct registers_ = {};
};

}  // namespace dwell
