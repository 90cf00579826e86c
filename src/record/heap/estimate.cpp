#include "record/heap/estimate.h"

#include <algorithm>
#include <cmath>

namespace dwell {

Estimate estimate_of(wire::Heap heap, uint64_t size, uint32_t gap) {
  constexpr double kWord = 8;
  if (gap <= kWord) return {1, static_cast<double>(size), 0};
  // Memprof tosses a coin for each word, where malloc's samples fall anywhere.
  const double log_of_miss_per_byte = heap == wire::Heap::kMalloc ? -1.0 / gap : std::log1p(-kWord / gap) / kWord;
  const double chance = -std::expm1(log_of_miss_per_byte * std::max<uint64_t>(size, 1));
  const double bytes = size / chance;
  return {1 / chance, bytes, bytes * bytes * (1 - chance)};
}

}  // namespace dwell
