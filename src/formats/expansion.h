#pragma once

#include <cstdint>

#include "base/error.h"
#include "formats/limits.h"

namespace dwell {

// A few bytes can refer to a long name or to many inlined calls, so that a small file could fill any memory. This keeps
// what a reader copies in proportion to what it has read.
class Expansion {
 public:
  static constexpr size_t kFrameSize = 4;

  explicit Expansion(uint64_t bytes_read = 0) { count_read(bytes_read); }

  void count_read(uint64_t bytes) { allowed_ += bytes * kMaxExpansion; }

  // Throws Error past the limit.
  void count_copied(uint64_t bytes) {
    copied_ += bytes;
    if (copied_ > allowed_) fail("it expands to over {} times its size, which is the limit", kMaxExpansion);
  }

 private:
  uint64_t allowed_ = 64 * kMebibyte;
  uint64_t copied_ = 0;
};

}  // namespace dwell
