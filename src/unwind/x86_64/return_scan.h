#pragma once

// Finds a frame's layout by following its instructions to a return, as the processor would.

#include <optional>

#include "unwind/find_row.h"

namespace dwell::unwind::x86_64 {

// Follows a few instructions that neither branch, call nor push, so that the result is certain.
bool scan_epilogue(const Bytes& text, uint64_t address, Row& row);

// Follows any path, and assumes that calls return.
bool scan_to_return(const Bytes& text, Site site, Row& row);

// How far below rbp the prologue at `start` leaves rsp, if it sets up a frame pointer.
std::optional<int64_t> scan_prologue(const Bytes& text, uint64_t start);

}  // namespace dwell::unwind::x86_64
