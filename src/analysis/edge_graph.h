#pragma once

// Totals for the sources that record only who ran and who called whom, such as callgrind and gprof.

#include <vector>

#include "analysis/cost.h"

namespace dwell {

class EdgeGraph {
 public:
  explicit EdgeGraph(const Profile& profile, const Selection& selection = {});

  int64_t total(FunctionId function) const { return totals_[function]; }
  // The cost below profile.edges[index]. Where the source gives none, the callee's is split by the number of calls.
  int64_t weight(size_t index) const { return weights_[index]; }
  // Whether the edge is one of those without which the graph has no cycle. The costliest ways in are never among them.
  bool closes_cycle(size_t index) const {
    return !leaves_cycle(index) && reached_[callers_[index]] >= reached_[callees_[index]];
  }

 private:
  using Functions = std::vector<FunctionId>;

  Functions callees_first() const;
  void reach_by_costliest_edges(const std::vector<Functions>& cycles);
  std::vector<Functions> find_cycles(const Functions& order);
  bool leaves_cycle(size_t edge) const { return cycle_of_[callers_[edge]] != cycle_of_[callees_[edge]]; }
  int64_t cycle_total(const Functions& members, int64_t whole) const;
  void add_callees(const Functions& members, int64_t cycle_total);
  void split_by_calls(const Profile& profile, const Functions& members, int64_t cycle_total);

  std::vector<FunctionId> callers_;  // By edge, like the next two.
  std::vector<FunctionId> callees_;
  std::vector<int64_t> weights_;
  std::vector<std::vector<uint32_t>> outgoing_;  // By function, like the rest.
  std::vector<std::vector<uint32_t>> incoming_;
  std::vector<int64_t> totals_;
  std::vector<uint32_t> reached_;  // Its turn within its cycle, from 1.
  std::vector<uint32_t> cycle_of_;
};

// Whether some of the profile's totals rest on the guess that all calls to a function cost the same.
bool splits_by_calls(const Profile& profile);

}  // namespace dwell
