#include "binary/frame_ranges.h"

namespace dwell {

// Symbols alone bound functions until the unwinder's table parser is there to share.
FrameRanges::FrameRanges(const Binary& binary) : binary_(binary) {}

AddressRange FrameRanges::at_or_before(uint64_t /*address*/) const { return {}; }

}  // namespace dwell
