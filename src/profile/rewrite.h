#pragma once

#include <vector>

#include "profile/profile.h"

namespace dwell {

// Says what stands in place of a location, outermost first: named frames for an address, or nothing to hide it.
struct Replacement {
  LocationId original = kNone;
  std::vector<LocationId> frames;
};

// Rebuilds every stack with the replacements made. The caller of a call edge becomes the innermost replacing frame.
// Stack nodes that no sample uses are dropped; the other tables keep their entries.
void replace_locations(Profile& profile, const std::vector<Replacement>& replacements);

// Whether each stack node is part of some sample's stack.
std::vector<bool> used_stacks(const Profile& profile);

}  // namespace dwell
