#pragma once

// The input of the ring's target: the index of a mode, and then steps, each followed by what it needs.

#include <array>
#include <cstdint>

namespace dwell::fuzz {

inline constexpr std::array kRingModes = {"cpu", "alloc", "calls"};

enum class RingStep : uint8_t {
  kRecord,      // Its kind, a count of words, and the words. A kind over 127 is left unfinished.
  kScribble,    // How far to move the head, in 16 bits; a count of words, and the words to put there.
  kWriteBlock,  // The number of a block, odd for regions and even for calls; an offset in 24 bits; and words likewise.
  kDrain,
  kSettle,
};

}  // namespace dwell::fuzz
