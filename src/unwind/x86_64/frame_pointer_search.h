#pragma once

#include <optional>

#include "unwind/row_step.h"

namespace dwell::unwind::x86_64 {

// Finds the frame pointer of a frame whose rule needs it, where the sampler could not read the register.
std::optional<uint64_t> search_frame_pointer(const Target& target, const Frame& frame);

}  // namespace dwell::unwind::x86_64
