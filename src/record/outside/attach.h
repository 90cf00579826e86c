#pragma once

#include "profile/profile.h"
#include "record/outside/target.h"
#include "record/session.h"

namespace dwell {

// Samples the running process in the options until it ends, the duration is over, or dwell is asked to stop.
// `finder` follows it already.
void run_attached(const SessionContext& context, std::unique_ptr<TargetFinder> finder);

// The name of a running process's program. Throws Error if the process cannot be sampled.
std::string name_if_attachable(int pid);

// A named profile of the next `seconds` of a running process, kept in memory. Throws Error if it cannot be sampled.
Profile sample_briefly(int pid, const std::string& mode, double seconds);

}  // namespace dwell
