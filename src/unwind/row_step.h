#pragma once

#include <optional>
#include <span>

#include "unwind/code.h"
#include "unwind/frame.h"
#include "unwind/stop_reason.h"

namespace dwell::unwind {

// What a walk reads.
struct Target {
  const Architecture& architecture;
  CodeMap& code;
  Memory& memory;
};

struct RowStep {
  std::optional<StopReason> stop;
  bool used_fp = false;
};

// The slow way from a frame to its caller, by the whole row. Frames keep only pc, sp and fp, so any other register
// is traced down through `callees` (nearest first) to where it was saved, or to `leaf`, which may be null.
// Sets the caller's pc, sp, fp and arrival, or says why it could not.
RowStep step_by_row(const Target& target, const Frame& frame, std::span<const Frame> callees, const Registers* leaf,
                    Frame& caller);

// The value of a register in `frame`, traced in the same way.
std::optional<uint64_t> register_in(const Target& target, const Frame& frame, std::span<const Frame> callees,
                                    const Registers* leaf, unsigned number);

}  // namespace dwell::unwind
