// The regions and counters that a program marked, as a tree.

#include <algorithm>

#include "analysis/tasks.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/tree_rows.h"
#include "report/views/sections.h"

namespace dwell {
namespace {

constexpr size_t kRegionsInSummary = 6;

// A tree whose nodes are the regions, and whose weights put siblings in the order of their wall-clock time.
CallTree region_tree(const std::vector<Region>& regions) {
  std::vector<int64_t> inside(regions.size());
  std::vector<CallNode> nodes(regions.size());
  const int64_t longest = INT64_MAX / 2 / regions.size();
  for (RegionId id = regions.size() - 1; id != kNone; --id) {
    const int64_t weight = std::max(std::clamp<int64_t>(regions[id].wall_ns, 0, longest), inside[id] + 1);
    nodes[id] = {.parent = regions[id].parent, .self = {weight - inside[id]}};
    inside[regions[id].parent] += weight;
  }
  return CallTree(std::move(nodes));
}

Cell measured(double amount, Unit unit) { return {amount == 0 ? "" : format_amount(amount, unit)}; }

}  // namespace

void print_regions_section(const View& view, Length length) {
  const std::vector<Region>& regions = view.profile.regions;
  const std::vector<Cost> sampled = region_costs(view.profile);
  const CallTree tree = region_tree(regions);
  const bool is_short = length == Length::kShort;
  const std::vector<TreeRow> rows = heaviest_rows(tree, is_short ? kRegionsInSummary : regions.size());

  Table table({{"Calls"},
               {"Wall"},
               {"Per call", Fit::kExtra},
               {"CPU"},
               {"Allocated", Fit::kExtra},
               {"Ticks", Fit::kExtra},
               {"Sampled", Fit::kExtra},
               {"", Fit::kMargin},
               {"Region", Fit::kName}});
  for (const TreeRow& row : rows) {
    const RegionId id = row.nodes.front();
    const Region& region = regions[id];
    const bool has_samples = sampled[id].weight != 0;
    table.add_row(
        {Cells::calls(region.calls),
         measured(region.wall_ns, Unit::kNanoseconds),
         measured(region.calls == 0 ? 0 : static_cast<double>(region.wall_ns) / region.calls, Unit::kNanoseconds),
         measured(region.cpu_ns, Unit::kNanoseconds),
         measured(region.allocated_bytes, Unit::kBytes),
         measured(is_short ? 0 : region.ticks, Unit::kCount),
         has_samples ? Cells::share(sampled[id], view.whole) : Cell(),
         Cells::margin(sampled[id], view.whole),
         {printable(region.name), Style::kPlain, row.lines, region.is_counter ? " (counter)" : ""}});
  }
  table.print(view.screen);
  if (rows.size() + 1 == regions.size()) return;
  view.screen.paragraph(
      fmt::format("{} more; --view regions shows all.", format_count(regions.size() - 1 - rows.size())), Style::kDim,
      "  ");
}

void print_regions_view(const View& view) {
  if (view.profile.regions.size() == 1) {
    view.screen.paragraph("The profile has no regions. A program marks them with dwell.h or OCaml's Dwell.region.");
    return;
  }
  print_regions_section(view, Length::kFull);
}

}  // namespace dwell
