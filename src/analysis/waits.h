#pragma once

#include <vector>

#include "analysis/cost.h"
#include "analysis/kinds.h"

namespace dwell {

// One blocking call made from one line, by main threads or by the others.
struct Wait {
  std::vector<FunctionId> path;  // The frames that all its stacks end with, outermost first.
  bool reaches_root = false;
  Location place;  // The innermost frame of the user's.
  bool is_main = false;
  std::vector<ThreadId> threads;
  Cost cost;
  Cost lifetime;  // All the time of those threads.
};

// Main threads first, then threads that also do something else, then idle ones. Within each, the longest wait for one
// thread comes first, so that a pool counts no more than one of its members.
std::vector<Wait> waits(const Profile& profile, const std::vector<FunctionKind>& kinds);

}  // namespace dwell
