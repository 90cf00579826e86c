#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "analysis/cost.h"

namespace dwell {

struct FunctionCost {
  Cost self;
  Cost total;                     // A recursive function counts once in each sample.
  std::optional<uint64_t> calls;  // Only where they were counted.
};

// Indexed by FunctionId; entry 0 holds the samples that have no frame. Without stacks, totals come from call edges.
std::vector<FunctionCost> function_costs(const Profile& profile, const Selection& selection = {});

enum class Order { kSelf, kTotal, kCalls };

// The functions that have a cost or were called, the largest first. Ties go by name.
std::vector<FunctionId> rank_functions(const Profile& profile, const std::vector<FunctionCost>& costs, Order order);

// The function's name, or "[no stack]" for kNone.
std::string_view function_name(const Profile& profile, FunctionId function);

}  // namespace dwell
