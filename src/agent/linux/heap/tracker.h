#pragma once

// The OCaml values that Gc.Memprof.start takes, made outside the heap, with closures that call the agent.

#include <array>
#include <cstddef>

#include "agent/linux/ocaml_runtime.h"

namespace dwell::agent {

// A block that the collector neither marks nor moves.
template <size_t kFields>
struct StaticBlock {
  OCamlValue fill(uint8_t tag, const std::array<OCamlValue, kFields>& values) {
    constexpr uint64_t kNotMarkable = 0x300;
    header = kFields << 10 | kNotMarkable | tag;
    fields = values;
    return reinterpret_cast<OCamlValue>(fields.data());
  }

  uint64_t header = 0;
  std::array<OCamlValue, kFields> fields = {};
};

struct Tracker {
  OCamlValue rate;
  OCamlValue depth;
  OCamlValue record;
};

// In the order of the tracker's fields.
enum class MemprofEvent : uint8_t { kAllocatedMinor, kAllocatedMajor, kPromoted, kDiedMinor, kDiedMajor };

// False while a bytecode runtime is still loading the program.
bool can_make_trackers();
// Call it once, before the first is made.
void prepare_trackers();

// Each lasts for good, and tells its events the `gap` that it was made with. There is room for kMostTrackers.
inline constexpr int kMostTrackers = 10;
Tracker make_tracker(uint32_t gap);

}  // namespace dwell::agent
