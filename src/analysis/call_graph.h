#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/cost.h"

namespace dwell {

// All the calls from one function to another.
struct Call {
  FunctionId caller = kNone;  // kNone at the root of a stack, or where counted calls came from an unknown place.
  FunctionId callee = kNone;
  Cost total;                     // Of the samples whose stack holds this call, each counted once.
  std::optional<uint64_t> calls;  // Only where they were counted.
};

// Each function's callers and callees, the costliest first. Costs come from stacks, or without them from call edges.
class CallGraph {
 public:
  explicit CallGraph(const Profile& profile, const Selection& selection = {});

  std::span<const Call> callers(FunctionId function) const;
  std::span<const Call> callees(FunctionId function) const;
  // Ordered by caller.
  std::span<const Call> calls() const { return by_caller_; }

 private:
  std::vector<Call> by_caller_;
  std::vector<Call> by_callee_;
};

}  // namespace dwell
