// gprof's call graph: an entry for each function, with its callers above it and its callees below.

#include "analysis/call_graph.h"
#include "report/numbers.h"
#include "report/views.h"

namespace dwell {

void print_graph_view(const View& view) {
  const std::vector<FunctionCost> costs = function_costs(view.profile);
  const std::vector<FunctionId> functions = view.entries(costs, Order::kTotal);
  const size_t shown = view.rows_shown(functions.size());
  const CallGraph graph(view.profile);
  std::vector<std::string> indices(costs.size());
  for (size_t rank = 0; rank < shown; ++rank) indices[functions[rank]] = fmt::format("[{}]", rank + 1);

  Table table({{"Index", Fit::kExtra},
               {"Total"},
               {"", Fit::kMargin},
               {"", Fit::kExtra},
               {"Self", Fit::kExtra},
               {"Calls"},
               {"Per call", Fit::kExtra},
               {"Function", Fit::kName}});
  const auto add_row = [&](Cell index, const Cost& total, Cell self, Cell calls, Cell per_call, Cell name) {
    const bool is_timed = view.whole.weight != 0;
    const Style style = index.text.empty() ? Style::kPlain : Style::kBold;
    table.add_row({std::move(index), is_timed ? Cells::share(total, view.whole, style) : Cell(),
                   Cells::margin(total, view.whole), is_timed ? view.cells.amount(total.weight) : Cell(),
                   is_timed ? std::move(self) : Cell(), std::move(calls), std::move(per_call), std::move(name)});
  };
  const auto add_call = [&](const Call& call, FunctionId other) {
    Cell calls = Cells::calls(call.calls);
    if (call.calls) calls.text += "/" + format_count(costs[call.callee].calls.value_or(0));
    Cell name = other == kNone ? Cell{"[unknown caller]", Style::kDim} : view.cells.name(other);
    name.before = "    ";
    if (!indices[other].empty()) name.after = " " + indices[other];
    if (call.caller == call.callee) name.after = kFoldedMark;
    add_row({}, call.total, {}, std::move(calls), view.cells.per_call(call.total, call.calls), std::move(name));
  };

  for (const FunctionId function : std::span(functions).first(shown)) {
    if (function != functions.front()) table.add_row({});
    const std::span<const Call> callers = graph.callers(function);
    // The costliest caller stands next to the function, as the costliest callee does.
    for (auto call = callers.rbegin(); call != callers.rend(); ++call) {
      if (call->caller != kNone || call->calls) add_call(*call, call->caller);
    }
    const auto& [self, total, calls] = costs[function];
    Cell name = view.cells.name(function);
    name.style = Style::kBold;
    add_row({indices[function], Style::kBold}, total, view.cells.amount(self.weight), Cells::calls(calls),
            view.cells.per_call(total, calls), std::move(name));
    for (const Call& call : graph.callees(function)) {
      if (call.callee != function) add_call(call, call.callee);
    }
  }
  table.print(view.screen);
  view.screen.line();
  view.screen.paragraph(
      "Callers stand above each function and callees below, each with the cost of the calls between the two.",
      Style::kDim, "  ");
  view.print_rest(functions.size(), shown);
}

}  // namespace dwell
