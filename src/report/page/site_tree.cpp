#include "report/page/site_tree.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/functions.h"
#include "analysis/kinds.h"
#include "profile/rewrite.h"

namespace dwell {
namespace {

// Walks the stacks that have a frame, and makes one node of the siblings whose frames are equal. It sorts a few
// children at a time, which is several times quicker than a hash table of millions of nodes.
void merge_in_preorder(const std::vector<StackNode>& stacks, const std::vector<uint32_t>& frames, SiteTree& tree) {
  std::vector<StackId> first_child(stacks.size());
  std::vector<StackId> next_sibling(stacks.size());
  for (StackId stack = stacks.size() - 1; stack != kNone; --stack) {
    if (frames[stack] != 0) next_sibling[stack] = std::exchange(first_child[stacks[stack].parent], stack);
  }
  struct Pending {
    SiteTree::Node node;
    StackId stack = kNone;
  };
  tree.node_of_stack.resize(stacks.size());
  std::vector<Pending> children;
  for (std::vector<Pending> pending(1); !pending.empty(); children.clear()) {
    const SiteTree::Node node = pending.back().node;
    for (; !pending.empty() && pending.back().node == node; pending.pop_back()) {
      tree.node_of_stack[pending.back().stack] = tree.nodes.size();
      for (StackId child = first_child[pending.back().stack]; child != kNone; child = next_sibling[child]) {
        children.push_back({{node.depth + 1, frames[child]}, child});
      }
    }
    tree.nodes.push_back(node);
    std::ranges::sort(children, {}, [](const Pending& child) { return child.node.frame; });
    pending.insert(pending.end(), children.begin(), children.end());
  }
}

}  // namespace

SiteTree::SiteTree(Profile& profile) {
  for (Sample& sample : profile.samples) {
    if (sample.stack != kNone) continue;
    sample.stack = profile.add_frame(kNone, profile.add_named_location(function_name(profile, kNone)));
  }
  functions = Renumbering(profile.functions().size());
  files = Renumbering(profile.files().size());

  std::map<std::tuple<FunctionId, FileId, uint32_t>, uint32_t> site_index;
  std::vector<uint32_t> site_of_location(profile.locations().size());
  const auto site_of = [&](LocationId id) {
    if (site_of_location[id] != 0) return site_of_location[id];
    const Location& at = profile.locations()[id];
    const auto [entry, is_new] = site_index.try_emplace({at.function, at.file, at.line}, sites.size());
    if (is_new) sites.push_back({functions(at.function), files(at.file), at.line});
    return site_of_location[id] = entry->second;
  };

  const std::vector<bool> used = used_stacks(profile);
  const std::vector<bool> folds = foldable_runtime_frames(profile);
  std::vector<uint32_t> frames(used.size());
  for (StackId stack = 1; stack < used.size(); ++stack) {
    if (used[stack]) frames[stack] = 2 * site_of(profile.stacks()[stack].location) + (folds[stack] ? 1 : 0);
  }
  merge_in_preorder(profile.stacks(), frames, *this);
}

}  // namespace dwell
