#pragma once

#include <algorithm>
#include <string_view>

#include "analysis/cost.h"

namespace dwell {

// The leaf frame of time spent in the code that counts calls.
inline constexpr std::string_view kCountingFrame = "[dwell: counting calls]";

// The samples that the program would have had by itself. A cost per call is of these.
inline Selection without_counting(const Profile& profile) {
  const auto found = std::ranges::find(profile.functions(), kCountingFrame, &Function::name);
  if (found == profile.functions().end()) return {};
  return {[&profile](const Sample& sample) {
    return profile.functions()[profile.function_of(sample.stack)].name != kCountingFrame;
  }};
}

}  // namespace dwell
