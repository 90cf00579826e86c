#include "agent/linux/thread_pool.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <new>

#include "agent/linux/kernel.h"
#include "agent/linux/mode_hooks.h"
#include "agent/linux/process.h"
#include "agent/linux/reserved_memory.h"
#include "agent/slot_list.h"

namespace dwell::agent {
namespace {

// It lies in one mapping with the signal stack before it and the frames after it. Slots are reused, never unmapped.
struct Slot {
  Slot(void* signal_stack, std::span<unwind::Frame> frames) : sampler(signal_stack, frames) {}

  std::atomic<bool> claimed = true;
  Slot* next = nullptr;
  int destructor_rounds = 0;
  ThreadSampler sampler;
};

constinit SlotList<Slot> slots;
constinit pthread_key_t exit_key = 0;
[[gnu::tls_model("initial-exec")]] constinit thread_local Slot* own_slot = nullptr;

Slot* map_slot(size_t frame_count) {
  constexpr size_t kGuardSize = size_t{64} * 1024;
  char* const guard =
      reserve_memory(kGuardSize + SignalStack::kSize + sizeof(Slot) + frame_count * sizeof(unwind::Frame));
  if (guard == nullptr) return nullptr;
  kernel(SYS_mprotect, guard, kGuardSize, PROT_NONE);
  char* const signal_stack = guard + kGuardSize;
  char* const slot = signal_stack + SignalStack::kSize;
  return new (slot) Slot(signal_stack, {reinterpret_cast<unwind::Frame*>(slot + sizeof(Slot)), frame_count});
}

Slot& slot_of(ThreadSampler& sampler) {
  Slot* slot = slots.first();
  while (&slot->sampler != &sampler) slot = slot->next;
  return *slot;
}

void end_thread(void* value) {
  Slot& slot = *static_cast<Slot*>(value);
  // Asking to be called again keeps the thread sampled through the program's own destructors.
  if (++slot.destructor_rounds < 2 && pthread_setspecific(exit_key, &slot) == 0) return;
  if (!process.sampling) return;
  slot.sampler.report(true);
  slot.sampler.disarm();
  own_slot = nullptr;
  slot.sampler.signal_stack.uninstall();
  slot.claimed = false;
}

}  // namespace

ThreadSampler* claim_sampler() {
  if (Slot* slot = slots.claim()) return &slot->sampler;
  // The frames take only address space until a stack is that deep, but a limit on address space is the program's.
  constexpr size_t kFewFrames = 8192;
  const bool is_limited = soft_limit(RLIMIT_AS) != RLIM_INFINITY || soft_limit(RLIMIT_DATA) != RLIM_INFINITY;
  Slot* slot = is_limited ? nullptr : map_slot(unwind::kMostFrames);
  if (slot == nullptr) slot = map_slot(kFewFrames);
  if (slot == nullptr) return nullptr;
  slots.add(*slot);
  return &slot->sampler;
}

void release_sampler(ThreadSampler& sampler) { slot_of(sampler).claimed = false; }

ThreadSampler* prepare_main_thread() {
  pthread_key_create(&exit_key, end_thread);
  ThreadSampler* sampler = claim_sampler();
  // The kernel keeps at least this much free below the first stack, near whose top it puts the random bytes.
  constexpr rlim_t kStackGap = rlim_t{128} << 20;
  if (sampler != nullptr)
    sampler->prepare(process.pid, getauxval(AT_RANDOM), std::min(soft_limit(RLIMIT_STACK), kStackGap));
  return sampler;
}

void begin_thread(ThreadSampler& sampler) {
  if (mode_hooks.begin_thread != nullptr) mode_hooks.begin_thread();
  own_slot = &slot_of(sampler);
  own_slot->destructor_rounds = 0;
  pthread_setspecific(exit_key, own_slot);
  sampler.signal_stack.install();
  sampler.start();
}

ThreadSampler* signalled_thread() { return own_slot != nullptr ? &own_slot->sampler : nullptr; }

ThreadSampler* current_thread() { return process.sampling && process.is_current() ? signalled_thread() : nullptr; }

void restart_threads_after_fork() {
  for (Slot* slot = slots.first(); slot != nullptr; slot = slot->next) {
    if (slot == own_slot || !slot->claimed) continue;
    slot->sampler.disown();
    slot->claimed = false;
  }
  if (own_slot != nullptr) own_slot->sampler.restart_after_fork();
}

void disarm_all_threads() {
  for (Slot* slot = slots.first(); slot != nullptr; slot = slot->next) {
    if (slot->claimed) slot->sampler.disarm();
  }
}

}  // namespace dwell::agent
