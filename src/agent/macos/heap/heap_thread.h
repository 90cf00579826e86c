#pragma once

// A thread_local would be no use here: dyld gets its memory from malloc, on first use. So each thread's state is mapped
// apart, and found through a key of libpthread's, which is a word in the thread's own record.

#include <pthread.h>

#include "agent/bytecode.h"
#include "agent/heap/byte_sampler.h"
#include "agent/heap/reporting.h"
#include "agent/macos/heap/own_images.h"
#include "agent/own_memory.h"
#include "unwind/unwinder.h"

namespace dwell::agent {

// Only the thread itself uses it.
class HeapThread {
 public:
  explicit HeapThread(std::span<unwind::Frame> frames);

  // For the calling thread, whichever had it before.
  void start();
  // Tells the recorder of it as a new thread.
  void announce();
  void send_name(bool ends) const;
  bool send_with_stack(wire::AllocationRecord record, const unwind::Registers& registers);

  uint32_t serial() const { return serial_; }
  size_t depth() const { return depth_; }

  ByteSampler sampler;
  ReportingThread reporting;

 private:
  uint32_t serial_ = 0;
  uint64_t samples_ = 0;
  size_t depth_ = 0;
  OwnMemory memory_;
  OwnImages code_;
  unwind::Unwinder unwinder_;
  BytecodeSplicer bytecode_;
};

// From now on, a thread gets its state at its first allocation. False if there is no key to spare.
bool start_threads();
void restart_threads_after_fork();

inline constinit std::optional<pthread_key_t> thread_key;
// What the key holds for a thread that is to have no state.
inline constexpr uintptr_t kNoThreadState = 1;
[[gnu::cold]] HeapThread* begin_thread();

inline HeapThread* own_thread() {
  if (!thread_key) return nullptr;
  void* const state = pthread_getspecific(*thread_key);
  if (reinterpret_cast<uintptr_t>(state) > kNoThreadState) [[likely]]
    return static_cast<HeapThread*>(state);
  return state == nullptr ? begin_thread() : nullptr;
}

}  // namespace dwell::agent
