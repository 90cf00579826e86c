#pragma once

#include <cstdint>

namespace dwell::agent {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed = 0) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  int64_t below(int64_t limit) { return next() % limit; }

 private:
  uint64_t state_;
};

}  // namespace dwell::agent
