#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

#include "agent/random.h"

namespace dwell::agent {

// For 0 < value <= 1, to seven digits. The agent has no maths library.
inline double natural_log(double value) {
  constexpr uint64_t kFraction = (uint64_t{1} << 52) - 1;
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto mantissa = std::bit_cast<double>((bits & kFraction) | std::bit_cast<uint64_t>(1.0));
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 13; power > 0; power -= 2) series = series * ratio * ratio + 1.0 / power;
  return (static_cast<int>(bits >> 52) - 1023) * std::numbers::ln2 + 2 * ratio * series;
}

// In (0, 1].
inline double random_fraction(Random& random) { return static_cast<double>((random.next() >> 11) + 1) * 0x1p-53; }

// Chooses among one thread's blocks, each with the chance 1 - exp(-size / gap), whatever came before it.
// All zeros is a valid state, in which the next block is chosen for certain.
class ByteSampler {
 public:
  // Counts the block, unless it is the one to sample: then call draw(). An empty block counts as one byte, so that it
  // has a chance.
  bool passes_over(uint64_t size) {
    const uint64_t counted = counted_ + size + (size == 0 ? 1 : 0);
    if (counted >= due_) return false;
    counted_ = counted;
    return true;
  }

  void draw(uint32_t gap, Random& random) {
    gap_ = gap;
    due_ = ++counted_ + 1 + static_cast<int64_t>(-natural_log(random_fraction(random)) * gap);
  }

  void stop() { due_ = UINT64_MAX; }

  uint32_t gap() const { return gap_; }
  // Every block changes it.
  uint64_t counted() const { return counted_; }

 private:
  uint64_t counted_ = 0;
  uint64_t due_ = 0;
  uint32_t gap_ = 0;
};

// Whether a block that was hit `hits` times at `hit_gap` would have been hit at the wider `gap`.
inline bool survives_thinning(uint64_t hits, uint32_t hit_gap, uint32_t gap, Random& random) {
  for (; hits > 0; --hits) {
    if (random.below(gap) < hit_gap) return true;
  }
  return false;
}

}  // namespace dwell::agent
