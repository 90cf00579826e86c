#include "analysis/functions.h"

#include <algorithm>
#include <tuple>

#include "analysis/edge_graph.h"
#include "analysis/grouping.h"

namespace dwell {

std::vector<FunctionCost> function_costs(const Profile& profile, const Selection& selection) {
  std::vector<FunctionCost> costs;
  costs.reserve(profile.functions().size());
  for (const auto& [self, total] : group_costs(profile, group_by_function(profile), selection)) {
    costs.push_back({self, total});
  }
  for (const CallEdge& edge : profile.edges) {
    costs[edge.callee].calls = costs[edge.callee].calls.value_or(0) + edge.calls;
  }
  if (!profile.recording.has_stacks) {
    const Cost whole = whole_cost(profile, selection);
    const EdgeGraph graph(profile, selection);
    for (FunctionId function = 1; function < costs.size(); ++function) {
      if (graph.total(function) > costs[function].self.weight) {
        costs[function].total = portion(whole, graph.total(function));
      }
    }
  }
  return costs;
}

std::vector<FunctionId> rank_functions(const Profile& profile, const std::vector<FunctionCost>& costs, Order order) {
  std::vector<FunctionId> ranked;
  for (FunctionId function = 0; function < costs.size(); ++function) {
    if (costs[function].total.weight != 0 || costs[function].calls.value_or(0) != 0) ranked.push_back(function);
  }
  const auto size = [&](FunctionId function) {
    const FunctionCost& cost = costs[function];
    return std::tuple(order == Order::kCalls ? cost.calls.value_or(0) : 0,
                      order == Order::kTotal ? cost.total.weight : 0, cost.self.weight, cost.total.weight,
                      cost.calls.value_or(0));
  };
  std::ranges::sort(ranked, [&](FunctionId a, FunctionId b) {
    if (size(a) != size(b)) return size(a) > size(b);
    return std::tie(profile.functions()[a].name, a) < std::tie(profile.functions()[b].name, b);
  });
  return ranked;
}

std::string_view function_name(const Profile& profile, FunctionId function) {
  if (function == kNone) return "[no stack]";
  return profile.functions()[function].name;
}

}  // namespace dwell
