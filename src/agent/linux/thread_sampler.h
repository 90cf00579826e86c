#pragma once

#include <sys/ucontext.h>

#include "agent/bytecode.h"
#include "agent/linux/loaded_code.h"
#include "agent/linux/own_memory.h"
#include "agent/linux/process.h"
#include "agent/linux/signal_stack.h"
#include "agent/linux/timers.h"
#include "agent/schedule.h"
#include "unwind/unwinder.h"
#include "wire/records.h"

namespace dwell::agent {

// What a thread's creator hands to it.
struct ThreadStart {
  void* routine = nullptr;
  void* argument = nullptr;
  bool blocks_trap = false;
  std::atomic<uint32_t> prepared = 0;
};

// Samples one thread. Only that thread and its signal handler use it, except where noted.
class ThreadSampler {
 public:
  ThreadSampler(void* signal_stack_memory, std::span<unwind::Frame> frames);

  // The thread's creator calls this, before start(): the event takes the lowest free descriptor for a moment, which
  // must not happen while the creator goes on to open a file.
  void prepare(int tid, uint64_t stack_top, uint64_t stack_size);
  void start();
  // In the child, for the thread that forked.
  void restart_after_fork();

  void pause();
  void resume();
  // Any thread may call these. The second is for a child of fork, where the timers are the parent's.
  void disarm();
  void disown();

  // Tells the recorder the thread's name, and its unlocated time.
  void report(bool ends);
  void on_signal(TrapSource source, const mcontext_t& context);

  uint32_t serial() const { return serial_; }
  // Of the last stack.
  size_t depth() const { return depth_; }

  // Sends `record` with the stack that `registers` lead to. False if it was lost, which has been counted.
  template <typename Record>
  bool send_with_stack(Record record, const unwind::Registers& registers) {
    const std::optional<std::span<const unwind::Frame>> fresh = walk(registers, record.stack);
    if (!fresh) return false;
    wire::RecordWriter writer(*process.ring, record, fresh->size());
    return send_frames(writer, *fresh);
  }

  std::atomic<uint32_t> region = 0;  // The thread sets it as it runs.
  SignalStack signal_stack;
  ThreadStart thread_start;

 private:
  struct Weight {
    wire::SampleKind kind = wire::SampleKind::kTimed;
    int64_t ns = 0;
  };

  wire::Trigger trigger() const;
  int64_t mean_gap(int64_t now) const;
  Weight weigh_event(int64_t now);
  Weight weigh_tick(int64_t now);
  std::optional<std::span<const unwind::Frame>> walk(const unwind::Registers& registers, wire::StackHeader& header);
  bool send_frames(wire::RecordWriter& writer, std::span<const unwind::Frame> frames);
  void send_sample(Weight weight, const mcontext_t& context);

  uint32_t serial_ = 0;
  int tid_ = 0;
  bool running_ = false;
  PerfEvent event_;
  TickTimer ticks_;
  Schedule schedule_;
  int64_t started_ns_ = 0;
  int64_t last_signal_ns_ = 0;
  int64_t ticked_cpu_ns_ = 0;
  int64_t ticked_user_ns_ = 0;
  int64_t unlocated_ns_ = 0;
  int64_t last_pause_ns_ = 0;
  uint64_t samples_ = 0;
  size_t depth_ = 0;
  OwnMemory memory_;
  unwind::Unwinder unwinder_;
  BytecodeSplicer bytecode_;
  LoadedCode code_;
};

}  // namespace dwell::agent
