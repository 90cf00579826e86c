#include "analysis/call_graph.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <tuple>

#include "analysis/edge_graph.h"
#include "analysis/grouping.h"

namespace dwell {
namespace {

void sort_calls(std::vector<Call>& calls, FunctionId Call::* end) {
  std::ranges::sort(calls, {}, [&](const Call& call) {
    return std::tuple(call.*end, -call.total.weight, ~call.calls.value_or(0), call.caller, call.callee);
  });
}

std::span<const Call> calls_at(const std::vector<Call>& calls, FunctionId Call::* end, FunctionId function) {
  const auto found = std::ranges::equal_range(calls, function, {}, end);
  return {found.begin(), found.end()};
}

}  // namespace

CallGraph::CallGraph(const Profile& profile, const Selection& selection) {
  std::vector<Call> calls;
  tsl::robin_map<uint64_t, uint32_t> index;
  const auto call_between = [&](FunctionId caller, FunctionId callee) {
    const auto [entry, is_new] = index.try_emplace(pair_key(caller, callee), calls.size());
    if (is_new) calls.push_back({caller, callee});
    return entry->second;
  };

  std::optional<EdgeGraph> edges;
  if (profile.recording.has_stacks) {
    Grouping grouping;
    for (StackId node = 0; node < profile.stacks().size(); ++node) {
      const FunctionId caller = profile.function_of(profile.stacks()[node].parent);
      grouping.of_stack.push_back(call_between(caller, profile.function_of(node)));
    }
    grouping.count = calls.size();
    const std::vector<SelfAndTotal> costs = group_costs(profile, grouping, selection);
    for (size_t call = 0; call < calls.size(); ++call) calls[call].total = costs[call].total;
  } else {
    edges.emplace(profile, selection);
  }

  const Cost whole = whole_cost(profile, selection);
  for (size_t number = 0; number < profile.edges.size(); ++number) {
    const CallEdge& edge = profile.edges[number];
    const uint32_t found = call_between(profile.locations()[edge.caller].function, edge.callee);
    Call& call = calls[found];
    call.calls = call.calls.value_or(0) + edge.calls;
    if (!edges) continue;
    const int64_t room = edges->total(edge.callee) - call.total.weight;
    call.total = portion(whole, call.total.weight + std::min(edges->weight(number), room));
  }

  std::erase_if(calls, [](const Call& call) {
    return call.callee == kNone || (call.total.weight == 0 && call.calls.value_or(0) == 0);
  });
  by_callee_ = calls;
  by_caller_ = std::move(calls);
  sort_calls(by_callee_, &Call::callee);
  sort_calls(by_caller_, &Call::caller);
}

std::span<const Call> CallGraph::callers(FunctionId function) const {
  return calls_at(by_callee_, &Call::callee, function);
}

std::span<const Call> CallGraph::callees(FunctionId function) const {
  return calls_at(by_caller_, &Call::caller, function);
}

}  // namespace dwell
