#pragma once

// From <sys/codesign.h>, which is private.
extern "C" int csops(int pid, unsigned operation, void* result, decltype(sizeof 0) size);

namespace dwell::agent {

// CS_RESTRICT, CS_REQUIRE_LV, CS_RUNTIME and CS_PLATFORM_BINARY, in a signature or as csops() gives them.
inline constexpr unsigned kProtectingFlags = 0x800 | 0x2000 | 0x10000 | 0x4000000;
// CS_ENFORCEMENT: running a page that has no signature is fatal.
inline constexpr unsigned kEnforcingFlag = 0x1000;

// Whether this process is sure to have none of `flags`.
inline bool lacks_signing_flags(unsigned flags) {
  constexpr int kThisProcess = 0;
  constexpr unsigned kStatus = 0;
  unsigned own = 0;
  return csops(kThisProcess, kStatus, &own, sizeof own) == 0 && (own & flags) == 0;
}

}  // namespace dwell::agent
