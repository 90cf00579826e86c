// The program's calls that start threads.

#include <linux/futex.h>

#include <cerrno>

#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/process.h"
#include "agent/linux/thread_pool.h"
#include "agent/linux/trap_signal.h"

namespace dwell::agent {
namespace {

// Runs in the new thread. Its last act is a tail call, which leaves no frame of the agent's on the stack.
template <typename Result>
Result run_thread(void* raw_sampler) {
  ThreadSampler& sampler = *static_cast<ThreadSampler*>(raw_sampler);
  ThreadStart& start = sampler.thread_start;
  while (start.prepared.load(std::memory_order_acquire) == 0) {
    kernel(SYS_futex, &start.prepared, FUTEX_WAIT_PRIVATE, 0, nullptr);
  }
  inherit_trap_mask(start.blocks_trap);
  begin_thread(sampler);
  return reinterpret_cast<Result (*)(void*)>(start.routine)(start.argument);
}

template <typename Result>
ThreadSampler* sampler_for(Result (*routine)(void*), void* argument) {
  ThreadSampler* sampler = process.is_recording() && process.is_current() ? claim_sampler() : nullptr;
  if (sampler == nullptr) return nullptr;
  ThreadStart& start = sampler->thread_start;
  start.routine = reinterpret_cast<void*>(routine);
  start.argument = argument;
  start.blocks_trap = program_blocks_trap();
  start.prepared = 0;
  return sampler;
}

size_t stack_size_of(const pthread_attr_t* attributes) {
  // A fresh set of attributes reports the default.
  pthread_attr_t fresh;
  pthread_attr_init(&fresh);
  size_t size = 0;
  pthread_attr_getstacksize(attributes != nullptr ? attributes : &fresh, &size);
  pthread_attr_destroy(&fresh);
  return size;
}

// The new thread waits for this, so it is still there.
void prepare_thread(ThreadSampler& sampler, pthread_t thread, const pthread_attr_t* attributes) {
  // A thread's clock id holds its tid, and its descriptor lies within two pages of the top of its stack.
  constexpr size_t kAboveDescriptor = 8192;
  clockid_t clock = 0;
  pthread_getcpuclockid(thread, &clock);
  sampler.prepare(~(clock >> 3), thread, stack_size_of(attributes) - kAboveDescriptor);
  sampler.thread_start.prepared.store(1, std::memory_order_release);
  kernel(SYS_futex, &sampler.thread_start.prepared, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace
}  // namespace dwell::agent

using namespace dwell::agent;

DWELL_INTERPOSE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                                   void* argument) noexcept {
  ThreadSampler* sampler = sampler_for(routine, argument);
  if (sampler == nullptr) return libc().pthread_create(thread, attributes, routine, argument);
  const int error = libc().pthread_create(thread, attributes, run_thread<void*>, sampler);
  error == 0 ? prepare_thread(*sampler, *thread, attributes) : release_sampler(*sampler);
  return error;
}

DWELL_INTERPOSE int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  ThreadSampler* sampler = sampler_for(routine, argument);
  if (sampler == nullptr) return libc().thrd_create(thread, routine, argument);
  const int result = libc().thrd_create(thread, run_thread<int>, sampler);
  result == thrd_success ? prepare_thread(*sampler, *thread, nullptr) : release_sampler(*sampler);
  return result;
}
