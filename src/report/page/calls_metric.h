#pragma once

#include <cstdint>

#include "profile/profile.h"

namespace dwell {

// Adds a last metric in which a function's self cost is the number of calls to it, on stacks estimated from the call
// edges. Returns the number of calls; if that is 0, or such a metric is there already, nothing is added.
uint64_t add_calls_metric(Profile& profile);

}  // namespace dwell
