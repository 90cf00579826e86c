#pragma once

// The OCaml values that Gc.Memprof.start takes, made outside the heap, with closures that call the agent.

#include "agent/ocaml_runtime.h"

namespace dwell::agent {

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
