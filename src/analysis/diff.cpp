#include "analysis/diff.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/call_tree.h"
#include "analysis/functions.h"
#include "analysis/matching.h"

namespace dwell {
namespace {

// The chances of a false alarm that the whole, and all functions together, may take.
constexpr double kWholeFalseAlarms = 0.003;
constexpr double kFunctionFalseAlarms = 0.003;
constexpr uint64_t kPlentyOfSamples = 100;
constexpr double kMostOfAChange = 0.7;
constexpr size_t kChangesWithPaths = 100;
constexpr size_t kLongestChangePath = 200;

// How many standard deviations a normal variable exceeds with this chance.
double deviations_for(double chance) {
  double low = 0;
  for (int halvings = 0; halvings < 20; ++halvings) {
    const double higher = low + std::ldexp(8, -halvings);
    if (std::erfc(higher / std::sqrt(2.0)) / 2 > chance) low = higher;
  }
  return low;
}

// The weight of the sample that a random unit of `part` lies in. A few samples say little, so the whole's then counts.
double sample_weight(const Cost& part, const Cost& whole) {
  const auto typical = [](const Cost& cost) { return cost.weight == 0 ? 0 : cost.variance / cost.weight; };
  const bool measured_outright = part.weight != 0 && part.variance == 0;
  return measured_outright || part.samples >= kPlentyOfSamples ? typical(part)
                                                               : std::max(typical(part), typical(whole));
}

// The two sides' call trees, whose nodes have the same numbers.
struct TreePair {
  CallTree before;
  CallTree after;

  int64_t self_delta(uint32_t node) const { return after[node].self.weight - before[node].self.weight; }
  int64_t total_delta(uint32_t node) const { return after[node].total.weight - before[node].total.weight; }
};

bool is_most_of(int64_t part, int64_t delta) { return static_cast<double>(part) / delta >= kMostOfAChange; }

void find_change_path(const TreePair& trees, const std::vector<uint32_t>& nodes, FunctionChange& change) {
  struct Climbers {
    std::vector<std::pair<uint32_t, int64_t>> nodes;  // Where each has got to, and the change that it carries.
    int64_t delta = 0;
  };
  Climbers climbers;
  for (const uint32_t node : nodes) climbers.nodes.emplace_back(node, trees.self_delta(node));
  for (FunctionId function = change.function; change.path.size() < kLongestChangePath;) {
    change.path.push_back(function);
    std::map<FunctionId, Climbers> callers;
    for (const auto& [node, delta] : climbers.nodes) {
      const uint32_t parent = trees.after[node].parent;
      Climbers& caller = callers[trees.after[parent].function];
      caller.nodes.emplace_back(parent, delta);
      caller.delta += delta;
    }
    const auto most = std::ranges::max_element(callers, {}, [&](const auto& caller) {
      return change.self.delta() < 0 ? -caller.second.delta : caller.second.delta;
    });
    if (most == callers.end() || !is_most_of(most->second.delta, change.self.delta())) break;
    function = most->first;
    change.path_reaches_root = function == kNone;
    if (change.path_reaches_root) break;
    climbers = std::move(most->second);
  }
  std::ranges::reverse(change.path);
}

void find_origin(const TreePair& trees, Diff& diff) {
  const bool grew = diff.whole.delta() > 0;
  for (uint32_t node = 0;;) {
    const std::span<const uint32_t> children = (grew ? trees.after : trees.before).children(node);
    const auto most = std::ranges::max_element(
        children, {}, [&](uint32_t child) { return grew ? trees.total_delta(child) : -trees.total_delta(child); });
    if (most == children.end() || !is_most_of(trees.total_delta(*most), diff.whole.delta())) return;
    node = *most;
    diff.origin.push_back(trees.after[node].function);
    diff.at_origin = diff.noise.of_part(trees.before[node].total, trees.after[node].total);
  }
}

void find_paths(const Profile& paired, Diff& diff) {
  auto [before, after] = call_trees(paired, Recursion::kFold, {.metric = kOldMetric}, {.metric = kNewMetric});
  const TreePair trees = {std::move(before), std::move(after)};
  if (diff.whole.beyond_noise) find_origin(trees, diff);
  std::vector<std::vector<uint32_t>> changed_nodes(paired.functions().size());
  for (uint32_t node = 1; node < trees.after.size(); ++node) {
    if (trees.self_delta(node) != 0) changed_nodes[trees.after[node].function].push_back(node);
  }
  size_t found = 0;
  for (FunctionChange& change : diff.functions) {
    if (change.self.beyond_noise && found++ < kChangesWithPaths)
      find_change_path(trees, changed_nodes[change.function], change);
  }
}

}  // namespace

NoiseTest::NoiseTest(const Cost& whole_before, const Cost& whole_after, size_t function_count)
    : whole_before_(whole_before),
      whole_after_(whole_after),
      part_deviations_(deviations_for(kFunctionFalseAlarms / std::max<size_t>(function_count, 1))) {}

Change NoiseTest::of_whole() const { return judge(whole_before_, whole_after_, deviations_for(kWholeFalseAlarms)); }

Change NoiseTest::of_part(const Cost& before, const Cost& after) const {
  return judge(before, after, part_deviations_);
}

Change NoiseTest::judge(const Cost& before, const Cost& after, double deviations) const {
  double variance = before.variance + after.variance;
  if (variance != 0) {
    // A side that saw few samples, or none, understates its own error. Had nothing changed, both would scatter around
    // one cost, by as much as their samples are heavy.
    variance = std::max(variance, before.weight * sample_weight(after, whole_after_) +
                                      after.weight * sample_weight(before, whole_before_));
  }
  Change change = {before, after, kMarginDeviations * std::sqrt(variance)};
  change.beyond_noise = std::abs(static_cast<double>(change.delta())) > deviations * std::sqrt(variance);
  return change;
}

Diff compare_sides(const Profile& paired) {
  const Selection old_side = {.metric = kOldMetric};
  const Selection new_side = {.metric = kNewMetric};
  const std::vector<FunctionCost> before = function_costs(paired, old_side);
  const std::vector<FunctionCost> after = function_costs(paired, new_side);
  size_t tested = 0;
  for (FunctionId id = 0; id < before.size(); ++id)
    tested += before[id].self.variance + after[id].self.variance != 0 ? 1 : 0;

  Diff diff = {NoiseTest(whole_cost(paired, old_side), whole_cost(paired, new_side), tested)};
  diff.whole = diff.noise.of_whole();
  for (FunctionId id = 0; id < before.size(); ++id) {
    if (before[id].total.weight == 0 && after[id].total.weight == 0) continue;
    diff.functions.push_back({id, diff.noise.of_part(before[id].self, after[id].self),
                              diff.noise.of_part(before[id].total, after[id].total)});
  }
  std::ranges::stable_sort(diff.functions, std::greater(), [](const FunctionChange& change) {
    return std::pair(std::abs(change.self.delta()), std::abs(change.total.delta()));
  });
  find_paths(paired, diff);
  return diff;
}

bool grew_by_more_than(const Diff& diff, const Change& change, double percent) {
  return change.beyond_noise && 100.0 * change.delta() > percent * diff.whole.before.weight;
}

bool has_regression(const Diff& diff, double percent) {
  return grew_by_more_than(diff, diff.whole, percent) ||
         std::ranges::any_of(diff.functions, [&](const FunctionChange& change) {
           return grew_by_more_than(diff, change.self, percent);
         });
}

}  // namespace dwell
