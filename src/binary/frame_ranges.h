#pragma once

#include <vector>

#include "binary/binary.h"

namespace dwell {

// The extents of functions, from a file's unwind tables, which stripping keeps.
class FrameRanges {
 public:
  explicit FrameRanges(const Binary& binary);

  // The last that starts at or before `address`, which may end before it; empty if there is none.
  AddressRange at_or_before(uint64_t address) const;

 private:
  const Binary& binary_;
  std::vector<AddressRange> sorted_;  // Only where the file has no search table.
};

// Every range in .eh_frame, in order.
std::vector<AddressRange> all_frame_ranges(const Binary& binary);

}  // namespace dwell
