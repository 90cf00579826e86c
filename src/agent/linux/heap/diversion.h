#pragma once

#include <array>

#include "unwind/memory.h"

namespace dwell::agent {

// Sends the calls of some of an x86-64 program's functions elsewhere, for good. No other thread may be running.
class Diversions {
 public:
  Diversions();

  // Returns the address at which the function will still be callable, or 0 if its first instructions cannot be moved.
  uint64_t plan(const unwind::Bytes& function, uint64_t target);
  // False if there were none, or the system refuses.
  bool apply();

 private:
  static constexpr size_t kMostDiversions = 64;
  static constexpr size_t kSlotSize = 64;

  struct Entrance {
    uint64_t function;
    uint64_t slot;
  };

  // Within reach of the program's own jumps. Each slot has a jump to the target, and then the moved instructions.
  uint64_t slots_ = 0;
  std::array<Entrance, kMostDiversions> entrances_;
  size_t count_ = 0;
};

}  // namespace dwell::agent
