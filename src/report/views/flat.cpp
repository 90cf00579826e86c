// The views that are one ranked table: top, lines and modules.

#include <algorithm>

#include "analysis/places.h"
#include "base/text.h"
#include "report/views.h"

namespace dwell {
namespace {

Table cost_table(std::vector<Column> further) {
  further.insert(further.begin(),
                 {{"Self"}, {"", Fit::kMargin}, {"", Fit::kExtra}, {"Total"}, {"", Fit::kMargin}, {"", Fit::kExtra}});
  return Table(std::move(further));
}

std::vector<Cell> cost_row(const View& view, const Cost& self, const Cost& total, std::vector<Cell> further) {
  if (view.whole.weight == 0) {
    further.insert(further.begin(), 6, Cell());
    return further;
  }
  further.insert(further.begin(), {Cells::share(self, view.whole, Style::kBold), Cells::margin(self, view.whole),
                                   view.cells.amount(self.weight), Cells::share(total, view.whole),
                                   Cells::margin(total, view.whole), view.cells.amount(total.weight)});
  return further;
}

template <typename Entry>
void apply_order(const View& view, std::vector<Entry>& entries) {
  if (view.options.order != Order::kTotal) return;
  std::ranges::stable_sort(entries, std::greater(), [](const Entry& entry) { return entry.total.weight; });
}

}  // namespace

void print_top_view(const View& view) {
  const std::vector<FunctionCost> costs = function_costs(view.profile);
  const std::vector<FunctionId> ranked = rank_functions(view.profile, costs, view.options.order.value_or(Order::kSelf));
  const size_t shown = view.rows_shown(ranked.size());
  Table table = cost_table({{"Calls"}, {"Per call"}, {"Function", Fit::kName}, {"Source", Fit::kText}});
  for (const FunctionId function : std::span(ranked).first(shown)) {
    const auto& [self, total, calls] = costs[function];
    table.add_row(cost_row(
        view, self, total,
        {Cells::calls(calls), view.cells.per_call(function), view.cells.name(function), view.cells.source(function)}));
    table.print_if_long(view.screen);
  }
  table.print(view.screen);
  view.print_rest(ranked.size(), shown);
}

void print_lines_view(const View& view) {
  std::vector<LineCost> lines = line_costs(view.profile);
  if (std::ranges::none_of(lines, [](const LineCost& line) { return line.place.line != 0; })) {
    view.screen.paragraph("The profile has no line numbers, so each row is a function. Build with -g to get them.");
    view.screen.line();
  }
  apply_order(view, lines);
  const size_t shown = view.rows_shown(lines.size());
  Table table = cost_table({{"Line", Fit::kText}, {"Function", Fit::kName}});
  for (const auto& [place, self, total] : std::span(lines).first(shown)) {
    // Where the function begins is not where an unknown line is.
    const Function& function = view.profile.functions()[place.function];
    Cell where = view.cells.place(place);
    if (place.line == 0 && function.file != kNone)
      where.text = printable(base_name(view.profile.files()[function.file]));
    if (place.line != 0) where.style = Style::kPlain;
    table.add_row(cost_row(view, self, total, {where, view.cells.name(place.function)}));
    table.print_if_long(view.screen);
  }
  table.print(view.screen);
  view.print_rest(lines.size(), shown);
}

void print_modules_view(const View& view) {
  std::vector<ModuleCost> modules = module_costs(view.profile);
  apply_order(view, modules);
  const size_t shown = view.rows_shown(modules.size());
  Table table = cost_table({{"Module", Fit::kName}});
  for (const auto& [name, self, total] : std::span(modules).first(shown)) {
    table.add_row(cost_row(view, self, total, {{printable(name)}}));
  }
  table.print(view.screen);
  view.print_rest(modules.size(), shown);
}

}  // namespace dwell
