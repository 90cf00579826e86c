// The summary's few lines of the call tree.

#include <algorithm>

#include "analysis/edge_graph.h"
#include "report/tree_rows.h"
#include "report/views/sections.h"

namespace dwell {
namespace {

constexpr double kLeastCallbackShare = 0.005;

// A path ends where it enters the runtime for good, as the runtime has a section of its own.
CallTree without_runtime_insides(const CallTree& tree, const std::vector<FunctionKind>& kinds) {
  std::vector<int64_t> own_below(tree.size());
  for (uint32_t node = tree.size() - 1; node != 0; --node) {
    if (kinds[tree[node].function].kind == Kind::kOwn) own_below[node] = tree[node].total.weight;
    own_below[tree[node].parent] += own_below[node];
  }
  std::vector<CallNode> nodes = {tree[0]};
  std::vector<bool> is_inside = {false};
  std::vector<uint32_t> new_id(tree.size());
  for (uint32_t node = 1; node < tree.size(); ++node) {
    const uint32_t parent = new_id[tree[node].parent];
    new_id[node] = is_inside[parent] ? parent : nodes.size();
    if (is_inside[parent]) {
      nodes[parent].self += tree[node].self;
      continue;
    }
    const FunctionKind& kind = kinds[tree[node].function];
    is_inside.push_back(kind.kind == Kind::kRuntime && !kind.is_startup && kind.runtime_class != RuntimeClass::kGlue &&
                        share({own_below[node]}, tree[0].total) < kLeastCallbackShare);
    nodes.push_back(tree[node]);
    nodes.back().parent = parent;
  }
  return CallTree(std::move(nodes));
}

// A function that is already on the path, such as a wrapper that many calls go through, says little.
Cell hot_path(const Cells& cells, const CallTree& tree, const TreeRow& row) {
  std::span<const uint32_t> nodes = row.nodes;
  while (nodes.size() > 1 && tree[nodes.back()].repeated) nodes = nodes.first(nodes.size() - 1);
  Cell cell = {.before = row.lines};
  for (const uint32_t node : nodes) {
    if (cells.kinds()[tree[node].function].is_startup && (node != nodes.back() || !cell.path.empty())) continue;
    cell.path.push_back(cells.frame(tree[node].function, tree[node].folded));
    cell.path.back().is_own &= !tree[node].repeated;
  }
  return cell;
}

}  // namespace

void print_paths_section(const View& view, const Profile& stacked, const Selection& selection, size_t most) {
  // Paths that were guessed from call counts can be wholly wrong.
  if (splits_by_calls(view.profile)) return;
  CallTree tree = call_tree(stacked, Recursion::kFold, selection);
  if (is_ocaml_profile(stacked, view.cells.kinds())) tree = without_runtime_insides(tree, view.cells.kinds());
  const std::vector<TreeRow> rows = hot_path_rows(tree, most);
  // A profile of single frames has no paths to add to its functions.
  if (std::ranges::all_of(rows, [&](const TreeRow& row) { return tree[row.nodes.back()].parent == 0; })) return;
  Table table({{""}, {"", Fit::kName}});
  for (const TreeRow& row : rows) {
    table.add_row(
        {Cells::share(tree[row.nodes.back()].total, tree[0].total, Style::kBold), hot_path(view.cells, tree, row)});
  }
  view.screen.line(view.profile.recording.has_stacks ? "Hot paths" : "Hot paths, estimated from the call graph",
                   Style::kBold);
  table.print(view.screen);
}

}  // namespace dwell
