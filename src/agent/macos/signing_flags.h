#pragma once

namespace dwell::agent {

// CS_RESTRICT, CS_REQUIRE_LV, CS_RUNTIME and CS_PLATFORM_BINARY, in a signature or as csops() gives them.
inline constexpr unsigned kProtectingFlags = 0x800 | 0x2000 | 0x10000 | 0x4000000;

}  // namespace dwell::agent
