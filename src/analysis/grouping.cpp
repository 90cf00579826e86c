#include "analysis/grouping.h"

#include <utility>

namespace dwell {
namespace {

constexpr size_t kStepsPerNode = 4;

// Climbs each sample's stack, which needs no memory for each node. Gives up where that would not be linear.
bool total_by_samples(const Profile& profile, const Grouping& grouping, const Selection& selection,
                      std::vector<SelfAndTotal>& groups) {
  std::vector<const Sample*> last_counted(groups.size());
  size_t steps_left = kStepsPerNode * profile.stacks().size();
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    for (StackId node = sample.stack; node != kNone && steps_left != 0;
         node = profile.stacks()[node].parent, --steps_left) {
      const uint32_t group = grouping.of_stack[node];
      if (std::exchange(last_counted[group], &sample) != &sample) groups[group].total += cost;
    }
  });
  return steps_left != 0;
}

void total_by_nodes(const Profile& profile, const Grouping& grouping, const Selection& selection,
                    std::vector<SelfAndTotal>& groups) {
  const std::vector<bool> repeated = repeated_frames(profile, grouping);
  std::vector<Cost> below(profile.stacks().size());
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) { below[sample.stack] += cost; });
  for (StackId node = below.size() - 1; node != kNone; --node) {
    below[profile.stacks()[node].parent] += below[node];
    if (!repeated[node]) groups[grouping.of_stack[node]].total += below[node];
  }
}

}  // namespace

Grouping group_by_function(const Profile& profile) {
  Grouping grouping{std::vector<uint32_t>(profile.stacks().size()), profile.functions().size()};
  for (StackId node = 1; node < profile.stacks().size(); ++node) grouping.of_stack[node] = profile.function_of(node);
  return grouping;
}

Grouping group_by_location(const Profile& profile, const std::vector<uint32_t>& group_of_location, size_t count) {
  Grouping grouping{{}, count};
  grouping.of_stack.reserve(profile.stacks().size());
  for (const StackNode& node : profile.stacks()) grouping.of_stack.push_back(group_of_location[node.location]);
  return grouping;
}

std::vector<bool> repeated_frames(const Profile& profile, const Grouping& grouping) {
  const std::vector<StackNode>& nodes = profile.stacks();
  std::vector<StackId> next_child(nodes.size());
  std::vector<StackId> next_sibling(nodes.size());
  for (StackId node = nodes.size() - 1; node != kNone; --node) {
    next_sibling[node] = std::exchange(next_child[nodes[node].parent], node);
  }

  std::vector<bool> repeated(nodes.size());
  std::vector<uint32_t> open_frames(grouping.count);
  for (StackId node = kNone;;) {
    if (const StackId child = next_child[node]; child != kNone) {
      next_child[node] = next_sibling[child];
      repeated[child] = open_frames[grouping.of_stack[child]]++ != 0;
      node = child;
    } else if (node != kNone) {
      --open_frames[grouping.of_stack[node]];
      node = nodes[node].parent;
    } else {
      return repeated;
    }
  }
}

std::vector<SelfAndTotal> group_costs(const Profile& profile, const Grouping& grouping, const Selection& selection) {
  std::vector<SelfAndTotal> groups(grouping.count);
  if (!total_by_samples(profile, grouping, selection, groups)) {
    groups.assign(groups.size(), {});
    total_by_nodes(profile, grouping, selection, groups);
  }
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    SelfAndTotal& group = groups[grouping.of_stack[sample.stack]];
    group.self += cost;
    if (sample.stack == kNone) group.total += cost;
  });
  return groups;
}

}  // namespace dwell
