#include "agent/heap/ocaml_blocks.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "agent/heap/byte_sampler.h"
#include "agent/heap/host.h"
#include "agent/heap/memprof.h"
#include "agent/heap/reporting.h"

namespace dwell::agent {
namespace {

constexpr OCamlValue kNoneOrUnit = ocaml_int(0);

constinit std::atomic<uint64_t> bytes_of_hits = 0;

// Gc.Memprof.allocation.
struct Allocation {
  OCamlValue hits;
  OCamlValue words;
  OCamlValue source;
  OCamlValue callstack;
};

OCamlValue some(OCamlValue value) {
  ReportingThread* thread = host::reporting_thread();
  return thread != nullptr ? thread->answer.fill(0, {value}) : kNoneOrUnit;
}

// During a callback, OCaml 5 keeps the current fiber's parent in a continuation, so that no effect crosses C frames.
// This links them again for a walk. That continuation is the newest block.
class FiberRelink {
 public:
  FiberRelink() {
    constexpr uint8_t kContinuationTag = 245;
    OCamlFiber* fiber = ocaml_runtime().current_fiber();
    if (fiber == nullptr || fiber->handler->parent != nullptr) return;
    const uint64_t* state = ocaml_runtime().domain_state();
    const uint64_t young_pointer = state[1];
    const uint64_t young_end = state[3];
    const OCamlValue* newest = fields_of(young_pointer);
    if (young_pointer == young_end || static_cast<uint8_t>(newest[0]) != kContinuationTag) return;
    handler_ = fiber->handler;
    handler_->parent = reinterpret_cast<OCamlFiber*>(newest[1] - 1);
  }
  FiberRelink(const FiberRelink&) = delete;
  FiberRelink& operator=(const FiberRelink&) = delete;
  ~FiberRelink() {
    if (handler_ != nullptr) handler_->parent = nullptr;
  }

 private:
  OCamlFiber::Handler* handler_ = nullptr;
};

// An entry is a return address in bytecode. In native code it points to a frame's descriptor, which starts with its
// return address, or two bytes past an allocation's debug information.
bool send_callstack(ReportingTurn& turn, OCamlValue callstack) {
  std::array<uint64_t, wire::OCamlFramesRecord::kMostFrames> frames;
  const size_t count = std::min<size_t>(fields_of(callstack)[-1] >> 10, frames.size());
  bool has_debug_info = false;
  for (size_t index = 0; index < count; ++index) {
    const uint64_t entry = fields_of(callstack)[index] - 1;
    if (ocaml_runtime().is_bytecode()) {
      frames[index] = entry - 1;
    } else if ((entry & 2) == 0) {
      frames[index] = *fields_of(entry) - 1;
    } else {
      frames[index] = entry - 2;
      has_debug_info = true;
    }
  }
  return turn.send_ocaml_frames({frames.data(), count}, has_debug_info);
}

OCamlValue on_allocated(wire::Heap heap, uint32_t hit_gap, const Allocation& allocation) {
  // Later sources are memory outside the heap that a custom block holds, which malloc's samples have.
  constexpr OCamlValue kFromMarshal = ocaml_int(1);
  ReportingTurn turn;
  if (!turn || allocation.source > kFromMarshal) return kNoneOrUnit;
  bytes_of_hits.fetch_add((allocation.hits >> 1) * hit_gap, std::memory_order_relaxed);
  const uint32_t gap = std::max(hit_gap, turn.gap());
  if (!survives_thinning(allocation.hits >> 1, hit_gap, gap, turn.random())) return kNoneOrUnit;

  const uint64_t block = new_block_number();
  const uint64_t size_with_header = ((allocation.words >> 1) + 1) * sizeof(OCamlValue);
  const FiberRelink relink;
  const bool is_sent =
      send_callstack(turn, allocation.callstack) && turn.send_allocation(heap, block, size_with_header, gap);
  return is_sent ? some(ocaml_int(block)) : kNoneOrUnit;
}

}  // namespace

OCamlValue on_memprof_event(MemprofEvent event, uint32_t gap, OCamlValue argument) {
  if (event <= MemprofEvent::kAllocatedMajor) {
    const wire::Heap heap = event == MemprofEvent::kAllocatedMinor ? wire::Heap::kOCamlMinor : wire::Heap::kOCamlMajor;
    return on_allocated(heap, gap, *reinterpret_cast<const Allocation*>(argument));
  }
  const bool is_promoted = event == MemprofEvent::kPromoted;
  is_promoted ? report_promoted(argument >> 1) : report_freed(argument >> 1);
  adjust_memprof_gap(bytes_of_hits.load(std::memory_order_relaxed));
  return is_promoted ? some(argument) : kNoneOrUnit;
}

}  // namespace dwell::agent
