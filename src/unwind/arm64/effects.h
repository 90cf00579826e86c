#pragma once

#include "unwind/effect.h"
#include "unwind/memory.h"

namespace dwell::unwind::arm64 {

// Of the instruction with which `bytes` begin.
Effect effect_of(const Bytes& bytes);

}  // namespace dwell::unwind::arm64
