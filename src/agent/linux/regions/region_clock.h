#pragma once

#include "wire/region_records.h"

namespace dwell::agent {

// Keeps one thread's readings, in its block's header.
class RegionClock {
 public:
  // Takes what the clocks show now as the start of the next interval.
  void restart(wire::RegionsHeader& header);
  // `allocated` is the language's running total, or 0 if the caller has none.
  void advance(wire::RegionsHeader& header, uint64_t allocated);

  int64_t ns_since_advance() const;

 private:
  int64_t thread_cpu_at(int64_t monotonic_ns);

  int64_t unpaused_ns_ = 0;
  int64_t ticks_ = 0;
  uint64_t allocated_ = 0;
  int64_t asked_at_ns_ = 0;
  int64_t asked_cpu_ns_ = 0;
};

}  // namespace dwell::agent
