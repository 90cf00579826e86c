#pragma once

#include <cstdint>

namespace dwell::unwind {

// For code in no file, which may be replaced at any time. It matches no Code's.
inline constexpr uint32_t kNoIdentity = UINT32_MAX;

// A Code::identity from a hash of the file and its address. The top bit keeps cache keys clear of plain addresses.
constexpr uint32_t identity_from(uint64_t hash) { return (static_cast<uint32_t>(hash) | 1U << 31) & ~1U; }

}  // namespace dwell::unwind
