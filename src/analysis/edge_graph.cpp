#include "analysis/edge_graph.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace dwell {
namespace {

void add_capped(int64_t& sum, int64_t more, int64_t cap) { sum += std::min(more, cap - sum); }

}  // namespace

// A depth-first postorder.
EdgeGraph::Functions EdgeGraph::callees_first() const {
  Functions order;
  std::vector<bool> seen(outgoing_.size());
  std::vector<std::pair<FunctionId, size_t>> path;
  const auto enter = [&](FunctionId function) {
    if (!seen[function]) path.emplace_back(function, 0);
    seen[function] = true;
  };
  for (FunctionId start = 0; start < outgoing_.size(); ++start) {
    for (enter(start); !path.empty();) {
      auto& [function, next_edge] = path.back();
      if (next_edge < outgoing_[function].size()) {
        enter(callees_[outgoing_[function][next_edge++]]);
      } else {
        order.push_back(function);
        path.pop_back();
      }
    }
  }
  return order;
}

// Kosaraju's strongly connected components, callers first. A function outside every cycle is one by itself.
std::vector<EdgeGraph::Functions> EdgeGraph::find_cycles(const Functions& order) {
  std::vector<Functions> cycles;
  std::vector<bool> placed(order.size());
  for (size_t rank = order.size(); rank-- > 0;) {
    if (placed[order[rank]]) continue;
    placed[order[rank]] = true;
    Functions members = {order[rank]};
    for (size_t next = 0; next < members.size(); ++next) {
      cycle_of_[members[next]] = cycles.size();
      for (const uint32_t edge : incoming_[members[next]]) {
        if (!placed[callers_[edge]]) members.push_back(callers_[edge]);
        placed[callers_[edge]] = true;
      }
    }
    cycles.push_back(std::move(members));
  }
  return cycles;
}

int64_t EdgeGraph::cycle_total(const Functions& members, int64_t whole) const {
  int64_t total = 0;
  for (const FunctionId member : members) {
    add_capped(total, totals_[member], whole);
    for (const uint32_t edge : outgoing_[member]) {
      if (leaves_cycle(edge)) add_capped(total, weights_[edge], whole);
    }
  }
  return total;
}

void EdgeGraph::split_by_calls(const Profile& profile, const Functions& members, int64_t cycle_total) {
  std::vector<uint32_t> entries;
  double calls = 0;
  for (const FunctionId member : members) {
    for (const uint32_t edge : incoming_[member]) {
      if (!leaves_cycle(edge)) continue;
      entries.push_back(edge);
      calls += profile.edges[edge].calls;
    }
  }
  for (const uint32_t edge : entries) {
    if (!profile.edges[edge].inclusive.empty() || calls == 0) continue;
    const double fraction = profile.edges[edge].calls / calls;
    weights_[edge] = fraction >= 1 ? cycle_total : static_cast<int64_t>(fraction * cycle_total);
  }
}

// Calls within a cycle count the same cost at every turn, so no member may exceed the cycle as a whole.
void EdgeGraph::add_callees(const Functions& members, int64_t cycle_total) {
  for (const FunctionId member : members) {
    for (const uint32_t edge : outgoing_[member]) {
      weights_[edge] = std::min(weights_[edge], cycle_total);
      if (callees_[edge] != member) add_capped(totals_[member], weights_[edge], cycle_total);
    }
    int64_t entered = 0;
    for (const uint32_t edge : incoming_[member]) {
      if (leaves_cycle(edge)) add_capped(entered, weights_[edge], cycle_total);
    }
    totals_[member] = std::max(totals_[member], entered);
  }
}

// Prim's order within each cycle, starting from the calls into it.
void EdgeGraph::reach_by_costliest_edges(const std::vector<Functions>& cycles) {
  for (const Functions& members : cycles) {
    std::priority_queue<std::pair<int64_t, FunctionId>> frontier;
    frontier.emplace(-1, *std::ranges::min_element(members));
    for (const FunctionId member : members) {
      for (const uint32_t edge : incoming_[member]) {
        if (leaves_cycle(edge)) frontier.emplace(weights_[edge], member);
      }
    }
    for (uint32_t turn = 0; !frontier.empty();) {
      const FunctionId function = frontier.top().second;
      frontier.pop();
      if (reached_[function] != 0) continue;
      reached_[function] = ++turn;
      for (const uint32_t edge : outgoing_[function]) {
        if (!leaves_cycle(edge)) frontier.emplace(weights_[edge], callees_[edge]);
      }
    }
  }
}

EdgeGraph::EdgeGraph(const Profile& profile, const Selection& selection)
    : outgoing_(profile.functions().size()),
      incoming_(outgoing_.size()),
      totals_(outgoing_.size()),
      reached_(outgoing_.size()),
      cycle_of_(outgoing_.size()) {
  for (const CallEdge& edge : profile.edges) {
    const FunctionId caller = profile.locations()[edge.caller].function;
    outgoing_[caller].push_back(callers_.size());
    incoming_[edge.callee].push_back(callers_.size());
    callers_.push_back(caller);
    callees_.push_back(edge.callee);
    weights_.push_back(edge.inclusive.empty() ? 0 : edge.inclusive[selection.metric.value_or(profile.metric)]);
  }
  int64_t whole = 0;
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    totals_[profile.function_of(sample.stack)] += cost.weight;
    whole += cost.weight;
  });
  const std::vector<Functions> cycles = find_cycles(callees_first());
  for (size_t cycle = cycles.size(); cycle-- > 0;) {
    const int64_t total = cycle_total(cycles[cycle], whole);
    split_by_calls(profile, cycles[cycle], total);
    add_callees(cycles[cycle], total);
  }
  reach_by_costliest_edges(cycles);
}

bool splits_by_calls(const Profile& profile) {
  return !profile.recording.has_stacks &&
         std::ranges::any_of(profile.edges, [](const CallEdge& edge) { return edge.inclusive.empty(); });
}

}  // namespace dwell
