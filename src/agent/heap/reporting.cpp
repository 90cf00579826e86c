#include "agent/heap/reporting.h"

#include <pthread.h>

#include <array>
#include <cerrno>
#include <utility>

#include "agent/heap/host.h"

namespace dwell::agent {
namespace {

constinit bool has_started = false;
constinit wire::OCamlHeap ocaml_heap = wire::OCamlHeap::kNotFound;
constinit std::atomic<uint64_t> last_block = 0;

// Those that unwind tables may need: the ones that a call preserves.
[[gnu::always_inline]] inline unwind::Registers registers_here() {
#if defined(__x86_64__)
  using namespace unwind::x86_64;
  constexpr std::array kNumbers = {kRsp, kRbp, kRbx, kR12, kR13, kR14, kR15};
  std::array<uint64_t, kNumbers.size() + 1> words;
  asm volatile(
      "mov %%rsp, (%0); mov %%rbp, 8(%0); mov %%rbx, 16(%0); mov %%r12, 24(%0); mov %%r13, 32(%0);"
      "mov %%r14, 40(%0); mov %%r15, 48(%0); 0: lea 0b(%%rip), %%rax; mov %%rax, 56(%0)" ::"D"(words.data())
      : "rax", "memory");
#else
  constexpr std::array kNumbers = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  std::array<uint64_t, kNumbers.size() + 1> words;
  asm volatile(
      "stp x19, x20, [%0]\n stp x21, x22, [%0, 16]\n stp x23, x24, [%0, 32]\n stp x25, x26, [%0, 48]\n"
      "stp x27, x28, [%0, 64]\n stp x29, x30, [%0, 80]\n mov x16, sp\n adr x17, .\n stp x16, x17, [%0, 96]" ::"r"(
          words.data())
      : "x16", "x17", "memory");
#endif
  unwind::Registers registers;
  for (size_t index = 0; index < kNumbers.size(); ++index) registers.set(kNumbers[index], words[index]);
  registers.pc = words.back();
  return registers;
}

// A lost record would be a wrong total, and unlike a signal handler this can wait. It gives up on a recorder that has
// stopped, until that moves again.
void wait_for_room() {
  static constinit std::atomic<uint64_t> stuck_at = UINT64_MAX;
  wire::Ring& ring = host::ring();
  const uint64_t handled = ring.handled.load(std::memory_order_relaxed);
  if (ring.head.load(std::memory_order_relaxed) < handled + wire::Ring::kWords / 2 || handled == stuck_at) return;
  constexpr int kMostPauses = 10'000;
  for (int count = 0; count < kMostPauses && !ring.closed; ++count) {
    if (ring.handled != handled) return;
    if (!host::pause_for_recorder()) break;
  }
  stuck_at = handled;
}

void report_block(uint64_t block, bool is_promoted) {
  if (!host::is_recording()) return;
  wait_for_room();
  wire::send(host::ring(), wire::BlockRecord{block, host::process_serial(), static_cast<uint8_t>(is_promoted)});
}

}  // namespace

ReportingTurn::ReportingTurn() : programs_errno_(errno) {
  ReportingThread* thread = has_started && host::is_recording() ? host::reporting_thread() : nullptr;
  if (thread != nullptr && !std::exchange(thread->has_turn, true)) thread_ = thread;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

ReportingTurn::~ReportingTurn() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (thread_ != nullptr) thread_->has_turn = false;
  errno = programs_errno_;
}

Random& ReportingTurn::random() {
  if (!thread_->random)
    thread_->random.emplace(host::read_clock(CLOCK_MONOTONIC) ^ uint64_t{host::thread_serial()} << 40);
  return *thread_->random;
}

uint32_t ReportingTurn::gap() const { return thread_->pace.gap(host::ring().samples.load(std::memory_order_relaxed)); }

bool ReportingTurn::send_ocaml_frames(std::span<const uint64_t> frames, bool starts_with_debug_info) {
  const wire::OCamlFramesRecord record = {host::thread_serial(), static_cast<uint8_t>(starts_with_debug_info)};
  if (record.thread == 0) return true;
  wire::RecordWriter writer(host::ring(), record, frames.size());
  if (!writer) return false;
  for (const uint64_t frame : frames) writer.add(frame);
  writer.complete();
  return true;
}

bool ReportingTurn::send_allocation(wire::Heap heap, uint64_t block, uint64_t size, uint32_t gap) {
  wire::AllocationRecord record = {{}, block, size, gap, host::process_serial(), heap, ocaml_heap};
  wait_for_room();
  thread_->pace.note_sample(host::read_clock(CLOCK_THREAD_CPUTIME_ID), std::max<uint64_t>(size, gap),
                            host::depth_of_last_stack());
  if (const std::optional<bool> is_sent = host::send_with_stack(record, registers_here())) return *is_sent;
  record.stack.time_ns = host::read_clock(CLOCK_MONOTONIC);
  host::ring().samples.fetch_add(1, std::memory_order_relaxed);
  return wire::send(host::ring(), record) != 0;
}

void start_reporting(wire::OCamlHeap ocaml) {
  ocaml_heap = ocaml;
  has_started = true;
  if (!host::is_recording()) return;
  pthread_atfork(nullptr, nullptr, [] {
    if (ReportingThread* thread = host::reporting_thread()) thread->random.reset();
  });
}

bool has_reporting_ended() { return has_started && !host::is_recording(); }

uint64_t new_block_number() { return last_block.fetch_add(1, std::memory_order_relaxed) + 1; }
void report_freed(uint64_t block) { report_block(block, false); }
void report_promoted(uint64_t block) { report_block(block, true); }

}  // namespace dwell::agent
