#pragma once

// The most that a profile may hold. docs/formats.md states these.

#include <cstddef>
#include <cstdint>

namespace dwell {

inline constexpr size_t kMebibyte = size_t{1} << 20;
inline constexpr size_t kGibibyte = size_t{1} << 30;

// Sizes are after decompression.
inline constexpr uint64_t kMaxStreamedSize = 16 * kGibibyte;
inline constexpr size_t kMaxInMemorySize = kGibibyte;
inline constexpr size_t kMaxLineLength = 128 * kMebibyte;

inline constexpr size_t kMaxStackDepth = 4'000'000;
inline constexpr size_t kMaxInlineDepth = 10'000;
inline constexpr size_t kMaxNesting = 64;  // Of JSON and XML.
inline constexpr size_t kMaxMetrics = 64;
inline constexpr size_t kMaxExpansion = 256;

}  // namespace dwell
