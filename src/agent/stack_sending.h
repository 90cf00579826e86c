#pragma once

#include <bit>
#include <span>

#include "unwind/frame.h"
#include "wire/ring.h"

namespace dwell::agent {

// Ends the record of a sample with the frames that are new.
inline void complete_sample(wire::Ring& ring, wire::RecordWriter& writer, std::span<const unwind::Frame> frames) {
  for (const unwind::Frame& frame : frames) writer.add(frame.address());
  writer.complete();
  ring.samples.fetch_add(1, std::memory_order_relaxed);
}

// A thread names itself early, if at all, and may be killed without notice.
constexpr bool is_time_to_send_name(uint64_t samples) { return std::has_single_bit(samples) || samples % 1024 == 0; }

}  // namespace dwell::agent
