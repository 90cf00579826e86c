#include "report/top/live_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/call_graph.h"
#include "analysis/merge.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/terminal.h"

namespace dwell {
namespace {

constexpr size_t kPartsKept = 10;
constexpr size_t kShareColumns = 16;

}  // namespace

void LiveTable::add(Profile latest) {
  parts_.push_back(std::move(latest));
  if (parts_.size() > kPartsKept) parts_.pop_front();
  ProfileMerger merger;
  for (const Profile& part : parts_) merger.add(part, "");
  profile_ = merger.finish();
  profile_.recording.runs = 1;
  whole_ = whole_cost(profile_);
  costs_ = function_costs(profile_);
  rank();
}

void LiveTable::rank() { ranked_ = rank_functions(profile_, costs_, order_); }

void LiveTable::toggle_order() {
  order_ = order_ == Order::kSelf ? Order::kTotal : Order::kSelf;
  if (!is_empty()) rank();
}

size_t LiveTable::selected_row() const {
  const auto found = std::ranges::find(ranked_, selected_, [&](FunctionId id) { return function_name(profile_, id); });
  return found != ranked_.end() ? found - ranked_.begin() : 0;
}

void LiveTable::move_selection(int rows) {
  if (ranked_.empty()) return;
  const int row = std::clamp<int>(static_cast<int>(selected_row()) + rows, 0, ranked_.size() - 1);
  selected_ = function_name(profile_, ranked_[row]);
}

std::string LiveTable::label(FunctionId function, size_t width) const {
  const Function& details = profile_.functions()[function];
  std::string name = shorten_name(printable(function_name(profile_, function)), width);
  if (details.line == 0) return name;
  const std::string placed =
      fmt::format("{}  {}:{}", name, printable(base_name(profile_.files()[details.file])), details.line);
  return display_width(placed) <= width ? placed : name;
}

void LiveTable::add_callers(std::vector<Line>& lines, size_t width) const {
  const FunctionId selected = ranked_[selected_row()];
  lines.push_back({fmt::format("{:>7}         Callers of {}", "Share", label(selected, width - 11)), Line::kHeading});
  const CallGraph graph(profile_);
  for (const Call& call : graph.callers(selected)) {
    lines.push_back({fmt::format("{:>7}         {}", format_share(share(call.total, whole_)),
                                 call.caller == kNone ? "[root]" : label(call.caller, width))});
  }
}

std::vector<LiveTable::Line> LiveTable::lines(size_t width, size_t height) const {
  const size_t name_width = std::max(width, 2 * kShareColumns) - kShareColumns;
  const size_t rows = std::max<size_t>(height * 2 / 3, 3) - 2;
  std::vector<Line> lines = {
      {order_ == Order::kSelf ? "  Self*  Total  Function" : "   Self Total*  Function", Line::kHeading}};
  if (ranked_.empty()) {
    lines.push_back(
        {is_empty() ? "  Sampling..." : "  It is using no CPU time. To see where it waits, add --mode wall."});
  } else {
    const size_t selected = selected_row();
    const size_t first = selected < rows ? 0 : selected - rows + 1;
    for (size_t row = first; row < std::min(first + rows, ranked_.size()); ++row) {
      const FunctionCost& cost = costs_[ranked_[row]];
      lines.push_back({fmt::format("{:>7}{:>7}  {}", format_share(share(cost.self, whole_)),
                                   format_share(share(cost.total, whole_)), label(ranked_[row], name_width)),
                       row == selected ? Line::kSelected : Line::kPlain});
    }
    lines.resize(rows + 2);
    add_callers(lines, name_width);
  }
  lines.resize(height);
  return lines;
}

}  // namespace dwell
