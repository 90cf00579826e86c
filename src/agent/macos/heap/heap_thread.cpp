#include "agent/macos/heap/heap_thread.h"

#include <climits>
#include <new>

#include "agent/heap/host.h"
#include "agent/slot_list.h"
#include "agent/stack_sending.h"

namespace dwell::agent {
namespace {

constexpr unwind::Architecture kOwnArchitecture =
    unwind::kHost.cpu == unwind::Cpu::kArm64 ? unwind::kAppleArm64 : unwind::kX86_64;

constinit unwind::RuleCache rules;

// The frames follow it, and take only address space until a stack is that deep.
struct ThreadSlot {
  std::atomic<bool> claimed = true;
  ThreadSlot* next = nullptr;
  int destructor_rounds = 0;
  HeapThread thread{{reinterpret_cast<unwind::Frame*>(this + 1), unwind::kMostFrames}};
};

constinit SlotList<ThreadSlot> slots;

ThreadSlot* claim_slot() {
  if (ThreadSlot* slot = slots.claim()) return slot;
  void* const memory = reserve_memory(sizeof(ThreadSlot) + unwind::kMostFrames * sizeof(unwind::Frame));
  if (memory == nullptr) return nullptr;
  auto* const slot = new (memory) ThreadSlot;
  slots.add(*slot);
  return slot;
}

ThreadSlot& slot_of(const void* thread) {
  ThreadSlot* slot = slots.first();
  while (&slot->thread != thread) slot = slot->next;
  return *slot;
}

// Asking to be called again keeps the thread sampled through the program's own destructors. One that first allocates in
// a destructor has missed a round.
void end_thread(void* state) {
  const bool has_ended = reinterpret_cast<uintptr_t>(state) == kNoThreadState;
  if (has_ended || ++slot_of(state).destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    pthread_setspecific(*thread_key, state);
    return;
  }
  pthread_setspecific(*thread_key, reinterpret_cast<void*>(kNoThreadState));
  static_cast<HeapThread*>(state)->send_name(true);
  slot_of(state).claimed = false;
}

}  // namespace

HeapThread::HeapThread(std::span<unwind::Frame> frames)
    : unwinder_({kOwnArchitecture, code_, memory_}, rules, frames) {}

void HeapThread::start() {
  sampler = {};
  reporting = {};
  depth_ = 0;
  memory_.set_stack(reinterpret_cast<uint64_t>(pthread_get_stackaddr_np(pthread_self())),
                    pthread_get_stacksize_np(pthread_self()));
  announce();
}

void HeapThread::announce() {
  serial_ = host::ring().next_serial();
  samples_ = 0;
  unwinder_.forget();
  send_name(false);
}

void HeapThread::send_name(bool ends) const {
  if (!host::is_recording()) return;
  uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  wire::ThreadRecord record = {.process = host::process_serial(),
                               .thread = serial_,
                               .tid = static_cast<int32_t>(id & INT32_MAX),
                               .ends = static_cast<uint8_t>(ends)};
  pthread_getname_np(pthread_self(), record.name.data(), record.name.size());
  wire::send(host::ring(), record);
}

bool HeapThread::send_with_stack(wire::AllocationRecord record, const unwind::Registers& registers) {
  memory_.note_stack_pointer(reinterpret_cast<uint64_t>(&record));
  const unwind::Stack stack =
      bytecode_.splice(unwinder_.walk(registers), registers, {kOwnArchitecture, code_, memory_});
  depth_ = stack.frames.size();
  record.stack = {.thread = serial_,
                  .unchanged = static_cast<uint32_t>(stack.unchanged),
                  .time_ns = host::read_clock(CLOCK_MONOTONIC),
                  .stop = static_cast<uint8_t>(stack.stop)};
  wire::RecordWriter writer(host::ring(), record, depth_ - stack.unchanged);
  if (!writer) {
    unwinder_.forget();
    return false;
  }
  complete_sample(host::ring(), writer, stack.frames.subspan(stack.unchanged));
  if (is_time_to_send_name(++samples_)) send_name(false);
  return true;
}

bool start_threads() {
  pthread_key_t key = 0;
  if (pthread_key_create(&key, end_thread) == 0) thread_key = key;
  return thread_key.has_value();
}

HeapThread* begin_thread() {
  // Whatever allocates meanwhile does not come here again.
  pthread_setspecific(*thread_key, reinterpret_cast<void*>(kNoThreadState));
  if (!host::is_recording()) return nullptr;
  ThreadSlot* const slot = claim_slot();
  if (slot == nullptr) {
    ++host::ring().dropped;
    return nullptr;
  }
  slot->destructor_rounds = 0;
  slot->thread.start();
  pthread_setspecific(*thread_key, &slot->thread);
  return &slot->thread;
}

void restart_threads_after_fork() {
  const void* const own = pthread_getspecific(*thread_key);
  for (ThreadSlot* slot = slots.first(); slot != nullptr; slot = slot->next) {
    slot->claimed = &slot->thread == own;
    if (slot->claimed) slot->thread.announce();
  }
}

}  // namespace dwell::agent
