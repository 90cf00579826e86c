// The call tree from the top down, and each hot function's from the bottom up.

#include <algorithm>
#include <cmath>

#include "report/numbers.h"
#include "report/tree_rows.h"
#include "report/views.h"

namespace dwell {
namespace {

constexpr double kLeastTreeShare = 0.005;
// Of the function whose callers they are.
constexpr double kLeastCallerShare = 0.03;
constexpr size_t kCallerLevels = 12;
constexpr size_t kFunctionsWithCallers = 10;

Cell node_name(const View& view, const CallNode& node, const std::string& lines) {
  Cell name = view.cells.name(node.function);
  name.before = lines;
  if (node.folded) name.after = kFoldedMark;
  return name;
}

void print_folding_key(const View& view, bool any_folded) {
  if (any_folded) view.screen.paragraph("↻ marks where recursive calls are folded.", Style::kDim, "  ");
}

}  // namespace

void print_tree_view(const View& view) {
  const CallTree tree = call_tree(view.profile, view.options.keep_recursion ? Recursion::kKeep : Recursion::kFold);
  const double least_share = view.options.least_share.value_or(kLeastTreeShare);
  const std::vector<TreeRow> rows = tree_rows(tree, std::ceil(least_share * view.whole.weight));
  const size_t shown = view.options.limit ? view.rows_shown(rows.size()) : rows.size();
  Table table(
      {{"Total"}, {"", Fit::kMargin}, {"", Fit::kExtra}, {"Self"}, {"Function", Fit::kName}, {"Source", Fit::kText}});
  bool any_folded = false;
  for (const TreeRow& row : std::span(rows).first(shown)) {
    const CallNode& node = tree[row.nodes.front()];
    any_folded |= node.folded;
    table.add_row({Cells::share(node.total, view.whole, Style::kBold), Cells::margin(node.total, view.whole),
                   view.cells.amount(node.total.weight), Cells::share(node.self, view.whole),
                   node_name(view, node, row.lines), view.cells.source(node.function)});
    table.print_if_long(view.screen);
  }
  table.print(view.screen);
  view.print_rest(rows.size(), shown);
  view.screen.line();
  view.screen.paragraph("A row is called by the row above it, or by the one that its branch leads to.", Style::kDim,
                        "  ");
  print_folding_key(view, any_folded);
  size_t weighty_nodes = 0;
  for (uint32_t node = 0; node < tree.size(); ++node) weighty_nodes += tree.children(node).size();
  if (weighty_nodes == rows.size()) return;
  view.screen.paragraph(fmt::format("{} under {:g}% left out; --min-share 0 shows all.",
                                    format_counted(weighty_nodes - rows.size(), "row"), 100 * least_share),
                        Style::kDim, "  ");
}

void print_callers_view(const View& view) {
  const std::vector<FunctionCost> costs = function_costs(view.profile);
  std::vector<FunctionId> functions = view.entries(costs, view.options.focus.empty() ? Order::kSelf : Order::kTotal);
  std::erase_if(functions, [&](FunctionId function) { return costs[function].total.weight == 0; });
  const size_t shown =
      view.options.limit ? view.rows_shown(functions.size()) : std::min(functions.size(), kFunctionsWithCallers);
  const CallTree tree = call_tree(view.profile, Recursion::kFold);
  const std::vector<std::vector<uint32_t>> entries = entry_nodes(tree, costs.size());

  Table table({{"Self"},
               {"Total"},
               {"", Fit::kMargin},
               {"", Fit::kExtra},
               {"Function, then its callers", Fit::kName},
               {"Source", Fit::kText}});
  bool any_folded = false;
  for (const FunctionId function : std::span(functions).first(shown)) {
    const FunctionCost& cost = costs[function];
    const double least = view.options.least_share ? *view.options.least_share * view.whole.weight
                                                  : kLeastCallerShare * cost.total.weight;
    const CallTree callers = caller_tree(tree, entries[function], std::max(std::ceil(least), 1.0), kCallerLevels);
    const auto add_node = [&](const CallNode& node, Cell self, Cell name) {
      any_folded |= node.folded;
      table.add_row({std::move(self), Cells::share(node.total, view.whole), Cells::margin(node.total, view.whole),
                     view.cells.amount(node.total.weight), std::move(name), view.cells.source(node.function)});
    };
    table.print_if_long(view.screen);
    if (function != functions.front()) table.add_row({});
    Cell name = node_name(view, callers[0], "");
    name.style = Style::kBold;
    add_node(callers[0], Cells::share(cost.self, view.whole, Style::kBold), std::move(name));
    for (const TreeRow& row : tree_rows(callers, 0)) {
      const CallNode& node = callers[row.nodes.front()];
      if (!view.cells.kinds()[node.function].is_startup) add_node(node, {}, node_name(view, node, "  " + row.lines));
    }
  }
  table.print(view.screen);
  view.screen.line();
  print_folding_key(view, any_folded);
  view.print_rest(functions.size(), shown);
  if (view.options.focus.empty())
    view.screen.paragraph("--focus NAME shows one function's callers.", Style::kDim, "  ");
}

}  // namespace dwell
