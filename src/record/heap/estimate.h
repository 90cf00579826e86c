#pragma once

#include <cstdint>

#include "wire/heap_records.h"

namespace dwell {

// What one sampled block stands for: itself, divided by the chance that it had of being chosen.
struct Estimate {
  double blocks = 0;
  double bytes = 0;
  double variance = 0;  // Of `bytes`.

  // So nearly sure to be chosen that it adds no sampling error.
  bool is_exact() const { return blocks < 1.001; }
};

Estimate estimate_of(wire::Heap heap, uint64_t size, uint32_t gap);

}  // namespace dwell
