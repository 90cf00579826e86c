#include "report/page/calls_metric.h"

#include <algorithm>
#include <utility>

#include "analysis/estimated_stacks.h"
#include "analysis/functions.h"
#include "analysis/merge.h"

namespace dwell {
namespace {

Profile profile_of_calls(const Profile& profile, const Metric& metric) {
  Profile counted;
  import_stacks(counted, profile);
  counted.take_stacks();
  counted.metrics = {metric};
  counted.recording.has_stacks = false;
  for (const CallEdge& edge : profile.edges) counted.edges.push_back({edge.caller, edge.callee, edge.calls});
  const std::vector<FunctionCost> costs = function_costs(profile);
  for (FunctionId id = 1; id < costs.size(); ++id) {
    if (costs[id].calls.value_or(0) == 0) continue;
    const Function& function = profile.functions()[id];
    const LocationId entry = counted.add_location({id, function.file, function.line, function.module});
    counted.add_sample({.stack = counted.add_frame(kNone, entry), .count = 0}, *costs[id].calls);
  }
  estimate_stacks(counted);
  return counted;
}

}  // namespace

uint64_t add_calls_metric(Profile& profile) {
  const Metric metric = {"calls", Unit::kCount};
  if (std::ranges::count(profile.metrics, metric) != 0) return 0;
  if (std::ranges::none_of(profile.edges, [](const CallEdge& edge) { return edge.calls != 0; })) return 0;
  const Profile counted = profile_of_calls(profile, metric);
  if (counted.samples.empty()) return 0;

  std::vector<int64_t> widened;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    std::ranges::copy(profile.weights(index), std::back_inserter(widened));
    widened.push_back(0);
  }
  profile.weight_table = std::move(widened);
  profile.metrics.push_back(metric);
  for (CallEdge& edge : profile.edges) edge.inclusive.clear();

  const ImportedIds ids = import_stacks(profile, counted);
  std::vector<int64_t> weights(profile.metrics.size());
  for (size_t index = 0; index < counted.samples.size(); ++index) {
    weights.back() = counted.weight(index);
    profile.add_sample({.stack = ids.stacks[counted.samples[index].stack], .count = 0}, weights);
  }
  return whole_cost(counted).weight;
}

}  // namespace dwell
