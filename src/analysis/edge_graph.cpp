#include "analysis/edge_graph.h"

#include <algorithm>
#include <utility>

namespace dwell {

// A depth-first postorder. It starts from the functions that nothing calls, so that cycles are cut where entered.
std::vector<FunctionId> EdgeGraph::callees_first(const EdgeLists& outgoing, const EdgeLists& incoming) {
  std::vector<FunctionId> starts(outgoing.size());
  for (FunctionId function = 0; function < starts.size(); ++function) starts[function] = function;
  std::stable_partition(starts.begin(), starts.end(), [&](FunctionId function) { return incoming[function].empty(); });

  std::vector<FunctionId> order;
  std::vector<bool> seen(outgoing.size());
  std::vector<std::pair<FunctionId, size_t>> path;
  const auto enter = [&](FunctionId function) {
    if (!seen[function]) path.emplace_back(function, 0);
    seen[function] = true;
  };
  for (const FunctionId start : starts) {
    for (enter(start); !path.empty();) {
      auto& [function, next_edge] = path.back();
      if (next_edge < outgoing[function].size()) {
        enter(callees_[outgoing[function][next_edge++]]);
      } else {
        finished_[function] = order.size();
        order.push_back(function);
        path.pop_back();
      }
    }
  }
  return order;
}

// Kosaraju's strongly connected components, callers first. A function outside every cycle is one by itself.
std::vector<std::vector<FunctionId>> EdgeGraph::find_cycles(const std::vector<FunctionId>& order,
                                                            const EdgeLists& incoming) {
  std::vector<std::vector<FunctionId>> cycles;
  std::vector<bool> placed(order.size());
  for (size_t rank = order.size(); rank-- > 0;) {
    if (placed[order[rank]]) continue;
    placed[order[rank]] = true;
    std::vector<FunctionId> members = {order[rank]};
    for (size_t next = 0; next < members.size(); ++next) {
      cycle_of_[members[next]] = cycles.size();
      for (const uint32_t edge : incoming[members[next]]) {
        if (!placed[callers_[edge]]) members.push_back(callers_[edge]);
        placed[callers_[edge]] = true;
      }
    }
    cycles.push_back(std::move(members));
  }
  return cycles;
}

EdgeGraph::EdgeGraph(const Profile& profile, const Selection& selection)
    : weights_(profile.edges.size()),
      totals_(profile.functions().size()),
      finished_(totals_.size()),
      cycle_of_(totals_.size()) {
  EdgeLists outgoing(totals_.size());
  EdgeLists incoming(totals_.size());
  for (const CallEdge& edge : profile.edges) {
    callers_.push_back(profile.locations()[edge.caller].function);
    callees_.push_back(edge.callee);
    outgoing[callers_.back()].push_back(callers_.size() - 1);
    incoming[edge.callee].push_back(callers_.size() - 1);
  }
  int64_t whole = 0;
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    totals_[profile.function_of(sample.stack)] += cost.weight;
    whole += cost.weight;
  });
  const auto add_capped = [](int64_t& sum, int64_t more, int64_t cap) { sum += std::min(more, cap - sum); };

  const std::vector<std::vector<FunctionId>> cycles = find_cycles(callees_first(outgoing, incoming), incoming);
  const auto crosses = [&](size_t edge) { return cycle_of_[callers_[edge]] != cycle_of_[callees_[edge]]; };
  std::vector<int64_t> cycle_totals(cycles.size());
  std::vector<double> entries(cycles.size());
  for (size_t edge = 0; edge < callers_.size(); ++edge) {
    if (crosses(edge)) entries[cycle_of_[callees_[edge]]] += profile.edges[edge].calls;
  }
  const auto edge_weight = [&](size_t index) {
    const CallEdge& edge = profile.edges[index];
    if (!edge.inclusive.empty()) return edge.inclusive[selection.metric.value_or(profile.metric)];
    if (!crosses(index) || edge.calls == 0) return int64_t{0};
    const int64_t callee_total = cycle_totals[cycle_of_[edge.callee]];
    const double fraction = edge.calls / entries[cycle_of_[edge.callee]];
    return fraction >= 1 ? callee_total : static_cast<int64_t>(fraction * callee_total);
  };

  // Calls within a cycle count the same cost at every turn, so no member may exceed the cycle as a whole.
  for (size_t cycle = cycles.size(); cycle-- > 0;) {
    for (const FunctionId member : cycles[cycle]) {
      add_capped(cycle_totals[cycle], totals_[member], whole);
      for (const uint32_t edge : outgoing[member]) {
        weights_[edge] = edge_weight(edge);
        if (crosses(edge)) add_capped(cycle_totals[cycle], weights_[edge], whole);
      }
    }
    for (const FunctionId member : cycles[cycle]) {
      int64_t entered = 0;
      for (const uint32_t edge : outgoing[member]) {
        weights_[edge] = std::min(weights_[edge], cycle_totals[cycle]);
        if (callees_[edge] != member) add_capped(totals_[member], weights_[edge], cycle_totals[cycle]);
      }
      for (const uint32_t edge : incoming[member]) {
        if (crosses(edge) && cycles[cycle].size() > 1) add_capped(entered, edge_weight(edge), cycle_totals[cycle]);
      }
      totals_[member] = std::max(totals_[member], entered);
    }
  }
}

bool splits_by_calls(const Profile& profile) {
  return !profile.recording.has_stacks &&
         std::ranges::any_of(profile.edges, [](const CallEdge& edge) { return edge.inclusive.empty(); });
}

}  // namespace dwell
