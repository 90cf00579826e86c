#include "report/tree_rows.h"

#include <algorithm>
#include <functional>

namespace dwell {
namespace {

// A row of hot paths goes on for as long as it keeps this much of what it began with.
constexpr double kSamePathShare = 0.85;
constexpr double kColdestPathShare = 0.02;
constexpr size_t kDeepestIndent = 600;  // In bytes.

enum class Layout { kIndentForks, kIndentAll, kJoinRuns };

using NodeTest = std::function<bool(uint32_t)>;

std::vector<TreeRow> lay_out(const CallTree& tree, const NodeTest& is_shown, Layout layout) {
  struct Pending {
    uint32_t node;
    std::string lines;
    std::string lines_below;
  };
  const auto shown_children = [&](uint32_t node) {
    const std::span<const uint32_t> children = tree.children(node);
    return children.first(std::ranges::find_if_not(children, is_shown) - children.begin());
  };
  std::vector<Pending> pending;
  const auto push_children = [&](uint32_t node, const std::string& lines) {
    const std::span<const uint32_t> children = shown_children(node);
    const bool indents =
        (layout == Layout::kIndentForks ? children.size() > 1 : node != 0) && lines.size() < kDeepestIndent;
    for (size_t index = children.size(); index-- > 0;) {
      const bool is_last = index + 1 == children.size();
      pending.push_back({children[index], lines, lines});
      if (!indents) continue;
      pending.back().lines += is_last ? "└─ " : "├─ ";
      pending.back().lines_below += is_last ? "   " : "│  ";
    }
  };

  std::vector<TreeRow> rows;
  for (push_children(0, ""); !pending.empty();) {
    const Pending next = std::move(pending.back());
    pending.pop_back();
    std::vector<uint32_t> nodes = {next.node};
    while (layout == Layout::kJoinRuns) {
      const std::span<const uint32_t> children = shown_children(nodes.back());
      if (children.size() != 1 || share(tree[children[0]].total, tree[next.node].total) < kSamePathShare) break;
      nodes.push_back(children[0]);
    }
    push_children(nodes.back(), next.lines_below);
    rows.push_back({std::move(nodes), next.lines});
  }
  return rows;
}

// Any start of this order holds each of its nodes' parent and earlier siblings.
std::vector<uint32_t> heaviest_nodes(const CallTree& tree, double least_share) {
  std::vector<uint32_t> ranked;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (tree[node].total.weight != 0 && share(tree[node].total, tree[0].total) >= least_share) ranked.push_back(node);
  }
  std::ranges::sort(ranked, {}, [&](uint32_t node) { return std::pair(-tree[node].total.weight, node); });
  return ranked;
}

std::vector<TreeRow> lay_out_first(const CallTree& tree, const std::vector<uint32_t>& ranked, size_t count,
                                   Layout layout) {
  std::vector<bool> shown(tree.size());
  for (const uint32_t node : std::span(ranked).first(std::min(count, ranked.size()))) shown[node] = true;
  return lay_out(tree, [&](uint32_t node) { return shown[node]; }, layout);
}

}  // namespace

std::vector<TreeRow> tree_rows(const CallTree& tree, int64_t least) {
  return lay_out(tree, [&](uint32_t node) { return tree[node].total.weight >= least; }, Layout::kIndentForks);
}

std::vector<TreeRow> heaviest_rows(const CallTree& tree, size_t most) {
  return lay_out_first(tree, heaviest_nodes(tree, 0), most, Layout::kIndentAll);
}

std::vector<TreeRow> hot_path_rows(const CallTree& tree, size_t most) {
  const std::vector<uint32_t> ranked = heaviest_nodes(tree, kColdestPathShare);
  size_t fits = 0;
  for (size_t too_many = ranked.size() + 1; fits + 1 < too_many;) {
    const size_t count = (fits + too_many) / 2;
    (lay_out_first(tree, ranked, count, Layout::kJoinRuns).size() <= most ? fits : too_many) = count;
  }
  return lay_out_first(tree, ranked, fits, Layout::kJoinRuns);
}

}  // namespace dwell
