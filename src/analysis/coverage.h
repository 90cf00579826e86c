#pragma once

#include <array>

#include "analysis/cost.h"

namespace dwell {

// How much of a profile was seen in full.
struct Coverage {
  Cost whole;
  Cost sampled;    // What random observations stand for; the rest was measured outright.
  Cost waiting;    // Of blocked threads.
  Cost unsampled;  // Known to have been spent, but not where.
  Cost incomplete;
  std::array<Cost, kStopReasonCount> by_stop_reason;
};

Coverage coverage_of(const Profile& profile);

}  // namespace dwell
