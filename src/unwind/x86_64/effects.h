#pragma once

#include "unwind/effect.h"
#include "unwind/memory.h"

namespace dwell::unwind::x86_64 {

// Of the instruction with which `bytes` begin.
Effect effect_of(const Bytes& bytes);

// How many registers have been pushed, if nothing else lies between `push %rbp; mov %rsp, %rbp` and `address`; or -1.
int pushes_since_frame_pointer(const Bytes& text, uint64_t address);

}  // namespace dwell::unwind::x86_64
