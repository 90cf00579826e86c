#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "profile/profile.h"

namespace dwell {

// What one pprof message may hold.
struct PprofLimits {
  size_t bytes = SIZE_MAX;
  size_t samples = SIZE_MAX;
  size_t depth = SIZE_MAX;
};

// Gives the profile as uncompressed pprof messages, each whole in itself, whose weights add up to the profile's.
// A stack too deep for the limits keeps its innermost frames, under kIncompleteFrame.
void encode_pprof(const Profile& profile, const PprofLimits& limits,
                  const std::function<void(const std::string&)>& take);

}  // namespace dwell
