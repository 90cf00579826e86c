#include "analysis/call_tree.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "analysis/grouping.h"

namespace dwell {

CallTree::CallTree(std::vector<CallNode> nodes) : nodes_(std::move(nodes)), first_child_(nodes_.size() + 1) {
  for (CallNode& node : nodes_) node.total = node.self;
  for (uint32_t node = nodes_.size() - 1; node != 0; --node) {
    if (nodes_[node].total.weight == 0) continue;
    nodes_[nodes_[node].parent].total += nodes_[node].total;
    ++first_child_[nodes_[node].parent];
  }
  // Each entry starts at the end of its range, and counts down as the range is filled.
  std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
  children_.resize(first_child_.back());
  for (uint32_t node = nodes_.size() - 1; node != 0; --node) {
    if (nodes_[node].total.weight != 0) children_[--first_child_[nodes_[node].parent]] = node;
  }
  for (size_t node = 0; node < nodes_.size(); ++node) {
    std::ranges::sort(children_.begin() + first_child_[node], children_.begin() + first_child_[node + 1], {},
                      [&](uint32_t child) { return std::pair(-nodes_[child].total.weight, child); });
  }
}

namespace {

// The nodes before they have costs.
struct TreeShape {
  std::vector<CallNode> nodes;
  std::vector<uint32_t> node_of_stack;
};

TreeShape tree_shape(const Profile& profile, Recursion recursion) {
  const Grouping functions = group_by_function(profile);
  const std::vector<bool> repeated = repeated_frames(profile, functions);
  std::vector<CallNode> nodes(1);
  nodes.reserve(repeated.size());
  // Most nodes have one child, so only the others are in the index.
  std::vector<uint32_t> first_child(repeated.size());
  tsl::robin_map<uint64_t, uint32_t> other_children;
  std::vector<uint32_t> node_of_stack(repeated.size());
  for (StackId stack = 1; stack < repeated.size(); ++stack) {
    const FunctionId function = functions.of_stack[stack];
    uint32_t parent = node_of_stack[profile.stacks()[stack].parent];
    bool skipped_a_frame = false;
    if (recursion == Recursion::kFold && repeated[stack]) {
      skipped_a_frame = nodes[parent].repeated;
      if (skipped_a_frame) parent = nodes[parent].parent;
      if (nodes[parent].function == function) {
        nodes[parent].folded = true;
        node_of_stack[stack] = parent;
        continue;
      }
    }
    uint32_t& first = first_child[parent];
    uint32_t& child =
        first == 0 || nodes[first].function == function ? first : other_children[pair_key(parent, function)];
    if (child == 0) {
      child = nodes.size();
      nodes.push_back({.parent = parent, .function = function, .repeated = repeated[stack]});
    }
    node_of_stack[stack] = child;
    nodes[child].folded |= skipped_a_frame;
  }
  return {std::move(nodes), std::move(node_of_stack)};
}

CallTree with_costs(TreeShape shape, const Profile& profile, const Selection& selection) {
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    shape.nodes[shape.node_of_stack[sample.stack]].self += cost;
  });
  return CallTree(std::move(shape.nodes));
}

}  // namespace

CallTree call_tree(const Profile& profile, Recursion recursion, const Selection& selection) {
  return with_costs(tree_shape(profile, recursion), profile, selection);
}

std::pair<CallTree, CallTree> call_trees(const Profile& profile, Recursion recursion, const Selection& first,
                                         const Selection& second) {
  TreeShape shape = tree_shape(profile, recursion);
  CallTree first_tree = with_costs(shape, profile, first);
  return {std::move(first_tree), with_costs(std::move(shape), profile, second)};
}

CallTree caller_tree(const CallTree& tree, std::span<const uint32_t> entries, int64_t least, size_t depth) {
  // The cost of an entry, and the node of `tree` that it has climbed to.
  struct Climber {
    uint32_t entry;
    uint32_t node;
  };
  struct Group {
    std::vector<Climber> climbers;
    size_t depth = 0;
    int64_t weight = 0;
  };
  std::vector<CallNode> nodes(1);
  std::vector<Group> groups(1);
  for (const uint32_t entry : entries) groups[0].climbers.push_back({entry, entry});

  for (uint32_t node = 0; node < nodes.size(); ++node) {
    const Group group = std::move(groups[node]);
    std::map<FunctionId, Group> callers;
    for (const auto& [entry, at] : group.climbers) {
      nodes[node].function = tree[at].function;
      nodes[node].folded |= tree[at].folded;
      Group& caller = callers[group.depth < depth ? tree[tree[at].parent].function : kNone];
      caller.climbers.push_back({entry, tree[at].parent});
      caller.weight += tree[entry].total.weight;
    }
    for (auto& [function, caller] : callers) {
      if (function == kNone || caller.weight < least) {
        for (const Climber& climber : caller.climbers) nodes[node].self += tree[climber.entry].total;
      } else {
        caller.depth = group.depth + 1;
        nodes.push_back({.parent = node});
        groups.push_back(std::move(caller));
      }
    }
  }
  return CallTree(std::move(nodes));
}

std::vector<std::vector<uint32_t>> entry_nodes(const CallTree& tree, size_t function_count) {
  std::vector<std::vector<uint32_t>> entries(function_count);
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (!tree[node].repeated) entries[tree[node].function].push_back(node);
  }
  return entries;
}

}  // namespace dwell
