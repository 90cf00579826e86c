#pragma once

#include <span>
#include <utility>
#include <vector>

#include "analysis/cost.h"

namespace dwell {

struct CallNode {
  uint32_t parent = 0;
  FunctionId function = kNone;
  Cost self;
  Cost total;
  bool repeated = false;  // The function also stands above this node.
  bool folded = false;    // Recursive calls were left out at this node.
};

// Stacks merged by function. Node 0 is the root, and parents come before their children.
class CallTree {
 public:
  // Sums each node's total from the self costs.
  explicit CallTree(std::vector<CallNode> nodes);

  const CallNode& operator[](uint32_t node) const { return nodes_[node]; }
  size_t size() const { return nodes_.size(); }
  // Those that have a cost, the costliest first.
  std::span<const uint32_t> children(uint32_t node) const {
    return std::span(children_).subspan(first_child_[node], first_child_[node + 1] - first_child_[node]);
  }

 private:
  std::vector<CallNode> nodes_;
  std::vector<uint32_t> first_child_;
  std::vector<uint32_t> children_;
};

// Folding leaves out a frame whose function is already on the stack, unless it is the innermost or calls a function
// that is not. So every function keeps its self and its total, and a;b;a;b;a;b;c becomes a;b;c.
enum class Recursion { kKeep, kFold };

// For a profile without stacks, see WithStacks.
CallTree call_tree(const Profile& profile, Recursion recursion, const Selection& selection = {});
// Two trees whose nodes have the same numbers.
std::pair<CallTree, CallTree> call_trees(const Profile& profile, Recursion recursion, const Selection& first,
                                         const Selection& second);

// The tree turned over at one function, which is its root: children are callers, to at most `depth` levels.
// `entries` are the nodes at which the function is entered. Callers that weigh less than `least` are left out.
CallTree caller_tree(const CallTree& tree, std::span<const uint32_t> entries, int64_t least, size_t depth);

// For each function, the nodes that hold it and are not repeated.
std::vector<std::vector<uint32_t>> entry_nodes(const CallTree& tree, size_t function_count);

}  // namespace dwell
