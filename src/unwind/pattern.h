#pragma once

#include <cstdint>
#include <initializer_list>

#include "unwind/memory.h"

namespace dwell::unwind {

inline constexpr int kAnyByte = -1;
using Pattern = std::initializer_list<int>;

inline bool matches(const Bytes& text, uint64_t address, Pattern pattern) {
  if (!text.contains(address, pattern.size())) return false;
  const uint8_t* byte = text.at(address);
  for (const int expected : pattern) {
    if (expected != *byte++ && expected != kAnyByte) return false;
  }
  return true;
}

// The first match that starts from `first` to `last`, or 0.
inline uint64_t find_pattern(const Bytes& text, uint64_t first, uint64_t last, Pattern pattern) {
  for (uint64_t address = first; address <= last; ++address) {
    if (matches(text, address, pattern)) return address;
  }
  return 0;
}

}  // namespace dwell::unwind
