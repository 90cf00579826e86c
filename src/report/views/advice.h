#pragma once

// What the summary tells its reader to type.

#include <vector>

#include "analysis/runtime_costs.h"
#include "report/views.h"

namespace dwell {

// Warns where the recording itself should be made otherwise: too few samples, a program that waits, a -pg build.
void print_recording_advice(const View& view, const std::vector<RuntimeCost>& classes);

// `hottest_own` is the function to annotate, or kNone.
void print_next_commands(const View& view, FunctionId hottest_own, const std::vector<RuntimeCost>& classes);

}  // namespace dwell
