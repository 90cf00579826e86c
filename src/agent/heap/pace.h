#pragma once

#include <algorithm>
#include <cstdint>

namespace dwell::agent {

inline constexpr uint64_t kLongRunGap = uint64_t{256} * 1024;

// The mean bytes between samples once a run has `samples`. The first blocks are all taken, and then the gap grows in
// step with the bytes, so that a run of any size has a thousand samples or more in its latter half.
constexpr uint32_t gap_after(uint64_t samples) {
  constexpr uint64_t kExactSamples = 2048;
  if (samples < kExactSamples) return 0;
  samples -= kExactSamples;
  for (uint64_t gap = 128; gap < kLongRunGap; gap *= 2) {
    const uint64_t samples_at_gap = gap < 8192 ? 1024 : 3072;
    if (samples < samples_at_gap) return gap + gap * samples / samples_at_gap;
    samples -= samples_at_gap;
  }
  return kLongRunGap;
}

// Widens one thread's gap where sampling would take over a tenth of its time: for deep stacks, or for large blocks
// that it never touches. It looks only at earlier samples, so the weights stay unbiased.
class Pace {
 public:
  // `now_ns` is on the thread's CPU clock, which starts again in a child of fork.
  void note_sample(int64_t now_ns, uint64_t bytes, uint64_t depth) {
    // An estimate, which includes the recorder's part.
    const double cost = kShallowCostNs + 25.0 * depth;
    spent_ns_ += cost;
    all_bytes_ += bytes;
    cost_ns_ += (cost - cost_ns_) / kMemory;
    bytes_ += (bytes - bytes_) / kMemory;
    if (now_ns > last_ns_) interval_ns_ += (now_ns - last_ns_ - interval_ns_) / kMemory;
    last_ns_ = now_ns;
  }

  uint32_t gap(uint64_t samples_in_run) const {
    const double affordable = spent_ns_ < kFreeNs ? 0 : bytes_ / (interval_ns_ + 1) * cost_ns_ * 10;
    // A short burst must not make one sample a large part of the whole.
    const double tolerable = all_bytes_ / 8192 * cost_ns_ / kShallowCostNs;
    return std::max<uint32_t>(gap_after(samples_in_run), std::min({affordable, tolerable, kWidestGap}));
  }

 private:
  static constexpr double kMemory = 16;
  static constexpr double kShallowCostNs = 3000;
  static constexpr double kFreeNs = 40e6;
  static constexpr double kWidestGap = 1 << 30;

  double spent_ns_ = 0;
  double all_bytes_ = 0;
  int64_t last_ns_ = 0;
  // Moving averages, for one sample.
  double cost_ns_ = 0;
  double bytes_ = 0;
  double interval_ns_ = 0;
};

}  // namespace dwell::agent
