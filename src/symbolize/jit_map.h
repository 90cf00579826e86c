#pragma once

#include <span>
#include <string_view>

#include "symbolize/named_code.h"

namespace dwell {

// Whether a module's path is that of a JIT compiler's list of functions: perf-PID.map.
bool is_jit_map(std::string_view path);

// Names sorted addresses from lines of "START SIZE name". Where memory was reused, the last line wins.
void name_from_jit_map(std::string_view map, std::span<const uint64_t> addresses, NamedCode& code);

}  // namespace dwell
