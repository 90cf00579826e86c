#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "formats/frames.h"
#include "formats/labels.h"
#include "formats/writers.h"

namespace dwell {
namespace {

// The format has no escapes. A colon for a semicolon is what other writers put.
std::string folded_name(std::string_view name) {
  std::string safe = printable(name.empty() ? kUnknownFrame : name);
  std::ranges::replace(safe, ';', ':');
  if (safe == "#" || safe.starts_with("# ")) safe.replace(0, 1, "\\x23");
  return safe;
}

// The stacks of a profile, merged by the names that are written.
class FoldedTree {
 public:
  explicit FoldedTree(const Profile& profile) : profile_(profile), names_(profile.functions().size()) {}

  // Under the frames `roots`, for the samples that `chosen` lists.
  void add(const std::vector<std::string>& roots, const std::vector<uint32_t>& chosen) {
    StackId root = kNone;
    for (const std::string& name : roots) root = tree_.add_frame(root, tree_.add_named_location(folded_name(name)));
    merged_.resize(profile_.stacks().size());
    for (const uint32_t sample : chosen) {
      StackId node = merge(profile_.samples[sample].stack, root);
      if (node == root) node = tree_.add_frame(root, tree_.add_named_location(kUnknownFrame));
      weights_.resize(tree_.stacks().size());
      weights_[node] += profile_.weight(sample);
    }
  }

  void write(Output& out) const {
    const std::vector<StackNode>& nodes = tree_.stacks();
    std::vector<StackId> order(nodes.size() - 1);
    for (StackId node = 1; node < nodes.size(); ++node) order[node - 1] = node;
    std::ranges::sort(order, [&](StackId a, StackId b) {
      return nodes[a].parent != nodes[b].parent ? nodes[a].parent < nodes[b].parent : name_of(b) < name_of(a);
    });
    std::string path;
    std::vector<std::pair<StackId, size_t>> pending = {{kNone, 0}};
    while (!pending.empty()) {
      const auto [node, parent_length] = pending.back();
      pending.pop_back();
      path.resize(parent_length);
      if (node != kNone) {
        path += name_of(node);
        if (weights_[node] != 0) out.print("{} {}\n", path, weights_[node]);
        path += ';';
      }
      const auto parent_of = [&](StackId child) { return nodes[child].parent; };
      for (const StackId child : std::ranges::equal_range(order, node, {}, parent_of))
        pending.emplace_back(child, path.size());
    }
  }

 private:
  const std::string& name_of(StackId node) const { return tree_.functions()[tree_.function_of(node)].name; }

  StackId merge(StackId stack, StackId root) {
    unmerged_.clear();
    for (; stack != kNone && (merged_[stack].node == kNone || merged_[stack].root != root);
         stack = profile_.stacks()[stack].parent) {
      unmerged_.push_back(stack);
    }
    StackId node = stack == kNone ? root : merged_[stack].node;
    for (const StackId frame : std::views::reverse(unmerged_)) {
      const FunctionId function = profile_.function_of(frame);
      LocationId& name = names_[function];
      if (name == kNone) name = tree_.add_named_location(folded_name(profile_.functions()[function].name));
      node = tree_.add_frame(node, name);
      merged_[frame] = {root, node};
    }
    return node;
  }

  struct Merged {
    StackId root = kNone;
    StackId node = kNone;
  };

  const Profile& profile_;
  Profile tree_;
  std::vector<int64_t> weights_;   // By node of tree_.
  std::vector<LocationId> names_;  // By function of profile_.
  std::vector<Merged> merged_;     // By stack of profile_.
  std::vector<StackId> unmerged_;
};

void write_folded_stacks(const Profile& profile, bool with_threads, Output& out) {
  FoldedTree tree(profile);
  const std::vector<std::vector<uint32_t>> by_thread = samples_by_thread(profile);
  for (ThreadId thread = 0; thread < by_thread.size(); ++thread) {
    std::vector<std::string> roots;
    if (with_threads) roots = {process_label(profile, profile.threads[thread].process), thread_label(profile, thread)};
    if (!by_thread[thread].empty()) tree.add(roots, by_thread[thread]);
  }
  tree.write(out);
}

}  // namespace

void write_folded(const Profile& profile, Output& out) { write_folded_stacks(profile, false, out); }

void write_folded_by_thread(const Profile& profile, Output& out) { write_folded_stacks(profile, true, out); }

}  // namespace dwell
