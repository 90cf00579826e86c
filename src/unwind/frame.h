#pragma once

#include <cstdint>

#include "unwind/find_row.h"
#include "unwind/rule.h"

namespace dwell::unwind {

// Stands for a frame pointer that the sampler could not see.
inline constexpr uint64_t kUnknownFp = ~uint64_t{0};

struct Frame {
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  Rule rule;          // For stepping from here to the caller.
  uint32_t identity;  // Of the code at pc.
  Arrival arrival;
  bool needs_fp;  // The frames above were derived from `fp`.
  bool is_plain;  // Its return address alone confirms it.

  // An address inside the instruction that this frame is running: the one to name.
  uint64_t address() const { return arrival == Arrival::kFromCall || arrival == Arrival::kFromReturn ? pc - 1 : pc; }
  Site site() const { return arrival == Arrival::kFromCall ? Site{pc - 1, false} : Site{pc, true}; }
};

}  // namespace dwell::unwind
