#include "report/views.h"

#include <algorithm>
#include <array>

#include "analysis/estimated_stacks.h"
#include "analysis/name_pattern.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

constexpr size_t kRowsOnATerminal = 40;
// The summary is laid out for a screen, wherever it goes.
constexpr size_t kPipedSummaryWidth = 100;

struct NamedView {
  std::string_view name;
  void (*print)(const View&);
  bool needs_stacks = false;
  bool needs_samples = true;
};

constexpr std::array<NamedView, 11> kViews = {{
    {"summary", print_summary_view, false, false},
    {"top", print_top_view},
    {"tree", print_tree_view, true},
    {"callers", print_callers_view, true},
    {"graph", print_graph_view},
    {"lines", print_lines_view},
    {"threads", print_threads_view, false, false},
    {"modules", print_modules_view, true},
    {"runtime", print_runtime_view, true},
    {"waits", print_waits_view},
    {"regions", print_regions_view, false, false},
}};

}  // namespace

std::vector<std::string> view_names() {
  std::vector<std::string> names;
  names.reserve(kViews.size());
  for (const NamedView& view : kViews) names.emplace_back(view.name);
  return names;
}

void print_view(const Profile& given, const ViewOptions& options, const Terminal& terminal, Output& out) {
  const NamedView& named = *std::ranges::find(kViews, options.view, &NamedView::name);
  std::optional<WithStacks> with_stacks;
  if (named.needs_stacks) with_stacks.emplace(given);
  const Profile& profile = with_stacks ? with_stacks->get() : given;

  Terminal fitted = terminal;
  if (named.print == print_summary_view && terminal.width == Terminal::kUnlimited) fitted.width = kPipedSummaryWidth;
  Screen screen(out, fitted);
  print_heading(screen, profile, options.path);
  const Cost whole = whole_cost(profile);
  if (whole.weight == 0 && profile.edges.empty() && profile.regions.size() == 1) {
    screen.paragraph(printable(why_empty(profile)));
    if (named.needs_samples) return;
  }
  if (named.print != print_summary_view) screen.line();
  named.print({profile, options, Cells(profile), whole, screen});
}

size_t View::rows_shown(size_t count) const {
  const size_t limit = options.limit.value_or(screen.terminal().height == Terminal::kUnlimited ? 0 : kRowsOnATerminal);
  return limit == 0 ? count : std::min(count, limit);
}

void View::print_rest(size_t count, size_t shown) const {
  if (shown == count) return;
  screen.paragraph(fmt::format("{} more; --limit 0 shows all.", format_count(count - shown)), Style::kDim, "  ");
}

std::vector<FunctionId> View::entries(const std::vector<FunctionCost>& costs, Order order) const {
  std::vector<FunctionId> ranked = rank_functions(profile, costs, options.order.value_or(order));
  std::erase(ranked, kNone);
  if (options.focus.empty()) return ranked;
  const std::vector<bool> matching = NamePattern("--focus", options.focus).matching_functions(profile);
  std::erase_if(ranked, [&](FunctionId function) { return !matching[function]; });
  return ranked;
}

}  // namespace dwell
