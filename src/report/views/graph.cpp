// gprof's call graph: an entry for each function, with its callers above it and its callees below.

#include <array>

#include "analysis/call_graph.h"
#include "analysis/counting.h"
#include "report/numbers.h"
#include "report/views.h"

namespace dwell {
namespace {

constexpr size_t kCallsOnATerminal = 8;

class GraphTable {
 public:
  GraphTable(const View& view, const std::vector<FunctionCost>& costs, std::span<const FunctionId> functions)
      : view_(view), costs_(costs), graph_(view.profile), indices_(costs.size()) {
    if (const Selection net = without_counting(view.profile); net.keep) net_graph_.emplace(view.profile, net);
    for (size_t rank = 0; rank < functions.size(); ++rank) indices_[functions[rank]] = fmt::format("[{}]", rank + 1);
  }

  void print(std::span<const FunctionId> functions) {
    for (const FunctionId function : functions) {
      if (function != functions.front()) table_.add_row({});
      add_entry(function);
    }
    table_.print(view_.screen);
  }

 private:
  void add_entry(FunctionId function) {
    // The costliest caller stands next to the function, as the costliest callee does.
    const std::span<const Call> callers = costliest(graph_.callers(function));
    add_rest(graph_.callers(function), "caller");
    for (size_t rank = callers.size(); rank-- > 0;) {
      if (callers[rank].caller != kNone || callers[rank].calls) add_call(callers[rank], callers[rank].caller);
    }
    const auto& [self, total, calls] = costs_[function];
    Cell name = view_.cells.name(function);
    name.style = Style::kBold;
    add_row({indices_[function], Style::kBold}, total, Cells::share(self, view_.whole),
            {Cells::calls(calls), view_.cells.per_call(function), name});
    for (const Call& call : costliest(graph_.callees(function))) {
      if (call.callee != function) add_call(call, call.callee);
    }
    add_rest(graph_.callees(function), "callee");
    table_.print_if_long(view_.screen);
  }

  std::span<const Call> costliest(std::span<const Call> calls) const {
    const bool wants_all = !view_.options.focus.empty() || view_.rows_shown(SIZE_MAX) == SIZE_MAX;
    return wants_all ? calls : calls.first(std::min(calls.size(), kCallsOnATerminal));
  }

  void add_rest(std::span<const Call> calls, const std::string& noun) {
    const size_t rest = calls.size() - costliest(calls).size();
    if (rest != 0)
      table_.add_row({{}, {}, {}, {}, {}, {}, {}, {format_counted(rest, "more " + noun), Style::kDim, "    "}});
  }

  void add_call(const Call& call, FunctionId other) {
    Cell calls = Cells::calls(call.calls);
    if (call.calls) calls.text += "/" + format_count(costs_[call.callee].calls.value_or(0));
    Cell name = other == kNone ? Cell{"[unknown caller]", Style::kDim} : view_.cells.name(other);
    name.before = "    ";
    if (!indices_[other].empty()) name.after = " " + indices_[other];
    // A cost that counts once in each sample is not the sum of recursive calls' costs.
    const bool is_recursive = call.caller == call.callee;
    if (is_recursive) name.after = kFoldedMark;
    add_row(
        {}, call.total, {},
        {std::move(calls), is_recursive ? Cell() : view_.cells.per_call(net_total(call), call.calls), std::move(name)});
  }

  Cost net_total(const Call& call) const {
    if (!net_graph_) return call.total;
    const std::span<const Call> calls = net_graph_->callees(call.caller);
    const auto found = std::ranges::find(calls, call.callee, &Call::callee);
    return found == calls.end() ? Cost() : found->total;
  }

  void add_row(Cell index, const Cost& total, Cell self, std::array<Cell, 3> rest) {
    std::vector<Cell> row(8);
    if (view_.whole.weight != 0) {
      row[1] = Cells::share(total, view_.whole, index.style);
      row[2] = Cells::margin(total, view_.whole);
      row[3] = view_.cells.amount(total.weight);
      row[4] = std::move(self);
    }
    row[0] = std::move(index);
    std::ranges::move(rest, row.begin() + 5);
    table_.add_row(std::move(row));
  }

  const View& view_;
  const std::vector<FunctionCost>& costs_;
  CallGraph graph_;
  std::optional<CallGraph> net_graph_;  // Without the cost of counting, if there is any.
  std::vector<std::string> indices_;
  Table table_{{{"Index"},
                {"Total"},
                {"", Fit::kMargin},
                {"", Fit::kExtra},
                {"Self"},
                {"Calls"},
                {"Per call"},
                {"Function", Fit::kName}}};
};

}  // namespace

void print_graph_view(const View& view) {
  const std::vector<FunctionCost> costs = function_costs(view.profile);
  const std::vector<FunctionId> functions = view.entries(costs, Order::kTotal);
  const size_t shown = view.rows_shown(functions.size());
  const std::span<const FunctionId> entries = std::span(functions).first(shown);
  GraphTable(view, costs, entries).print(entries);
  view.screen.line();
  view.screen.paragraph("Callers are above each function and callees below, with the cost of those calls.", Style::kDim,
                        "  ");
  view.print_rest(functions.size(), shown);
}

}  // namespace dwell
