#pragma once

// Costs by thread, process and region.

#include <vector>

#include "analysis/cost.h"

namespace dwell {

struct TaskCost {
  Cost cost;
  Cost waiting;                // The part of `cost` in which it was blocked.
  FunctionId hottest = kNone;  // By self cost.
};

// Indexed by ThreadId and by ProcessId.
std::vector<TaskCost> thread_costs(const Profile& profile);
std::vector<TaskCost> process_costs(const Profile& profile);

// Indexed by RegionId: the samples taken in each region and those inside it.
std::vector<Cost> region_costs(const Profile& profile);

// A thread with neither id nor name holds the samples whose thread is not known.
inline bool is_known(const Thread& thread) { return thread.tid != 0 || !thread.name.empty(); }

// Whether each thread is the one that its process began with.
std::vector<bool> main_threads(const Profile& profile);

}  // namespace dwell
