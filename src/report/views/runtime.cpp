// The cost of OCaml's runtime, by class, with the user's lines that cause it.

#include <algorithm>

#include "base/text.h"
#include "report/numbers.h"
#include "report/views/sections.h"

namespace dwell {
namespace {

constexpr double kLargeClassShare = 0.05;
constexpr double kLeastCauseShare = 0.1;  // Of its class.
constexpr size_t kClassesInSummary = 3;
constexpr size_t kCausesInSummary = 2;
constexpr size_t kCausesInView = 8;

std::string_view compare_advice(std::string_view through) {
  const auto is_in = [&](std::string_view part) { return through.find(part) != std::string_view::npos; };
  if (is_in("Hashtbl.")) return "Hashtbl.Make with the key's own equal avoids it.";
  if (is_in("List.assoc") || is_in("List.mem") || is_in("List.remove_assoc")) {
    return "Each lookup compares its way down a list: try a Map or a Hashtbl.";
  }
  return "Use a monomorphic compare, such as Int.compare or String.equal.";
}

std::string_view runtime_advice(const Profile& profile, const RuntimeCost& entry) {
  switch (entry.runtime_class) {
    case RuntimeClass::kCompare:
      return compare_advice(profile.functions()[entry.causes.front().through].name);
    case RuntimeClass::kHash:
      return "Hashtbl.Make with a hash written for the key avoids it.";
    case RuntimeClass::kMinorGc:
      return "A larger minor heap (OCAMLRUNPARAM=s=8M) lets more data die young.";
    case RuntimeClass::kMajorGc:
      return "OCAMLRUNPARAM=o=200 trades memory for fewer collections.";
    case RuntimeClass::kWriteBarrier:
      return "Stores into fields and arrays known to hold int or float skip it.";
    case RuntimeClass::kExceptions:
      return "raise_notrace records no backtrace.";
    case RuntimeClass::kDomainWait:
      return "Each minor GC stops every domain: use no more domains than cores.";
    default:
      return "";
  }
}

std::string describe_split(const std::vector<RuntimeCost>& costs, const Cost& whole) {
  Cost runtime;
  std::string others;
  for (const RuntimeCost& entry : costs) {
    if (is_runtime_cost(entry.runtime_class)) {
      runtime += entry.cost;
    } else {
      others += fmt::format(", {} {}", describe(entry.runtime_class), format_share(share(entry.cost, whole)));
    }
  }
  return fmt::format("OCaml runtime {}{}", format_share(share(runtime, whole)), others);
}

void add_class(Table& table, const View& view, const RuntimeCost& entry, const Cost& whole, Length length) {
  const size_t most = length == Length::kShort ? kCausesInSummary : kCausesInView;
  for (size_t rank = 0; rank < std::min(most, entry.causes.size()); ++rank) {
    const auto& [place, through, cost] = entry.causes[rank];
    if (rank != 0 && length == Length::kShort && share(cost, entry.cost) < kLeastCauseShare) break;
    Cell cause = {"[no OCaml caller]", Style::kDim};
    if (place.function != kNone) cause = {.path = {view.cells.frame(place.function)}};
    if (through != kNone) cause.path.push_back(view.cells.frame(through));
    std::vector<Cell> row = {{}, {}, {}, Cells::share(cost, whole), std::move(cause), view.cells.place(place)};
    if (rank == 0) {
      row[0] = Cells::share(entry.cost, whole, Style::kBold);
      row[1] = length == Length::kFull ? Cells::margin(entry.cost, whole) : Cell();
      row[2] = {std::string(describe(entry.runtime_class)), Style::kMagenta};
    }
    table.add_row(std::move(row));
  }
  // Advice is about time, and only worth taking where the cost is large.
  if (share(entry.cost, whole) >= kLargeClassShare && view.profile.unit() != Unit::kBytes) {
    table.add_remark(std::string(runtime_advice(view.profile, entry)), Style::kGreen);
  }
}

}  // namespace

void print_runtime_section(const View& view, const std::vector<RuntimeCost>& costs, const Cost& whole, Length length) {
  view.screen.paragraph(describe_split(costs, whole), Style::kBold);
  Table table({{""}, {"", Fit::kMargin}, {"", Fit::kText}, {""}, {"", Fit::kName}, {"", Fit::kText}});
  std::string small_classes;
  size_t listed = 0;
  for (const RuntimeCost& entry : costs) {
    if (!is_runtime_cost(entry.runtime_class)) continue;
    if (length == Length::kFull || (share(entry.cost, whole) >= kLargeClassShare && listed < kClassesInSummary)) {
      add_class(table, view, entry, whole, length);
      ++listed;
    } else {
      small_classes += fmt::format("{}{} {}", small_classes.empty() ? "" : ", ", describe(entry.runtime_class),
                                   format_share(share(entry.cost, whole)));
    }
  }
  table.print(view.screen);
  if (!small_classes.empty()) view.screen.paragraph(small_classes, Style::kDim, listed == 0 ? "  " : "  also ");
}

void print_runtime_view(const View& view) {
  if (!is_ocaml_profile(view.profile, view.cells.kinds())) {
    view.screen.paragraph("The profile holds no OCaml code.");
    return;
  }
  print_runtime_section(view, runtime_costs(view.profile, view.cells.kinds()), view.whole, Length::kFull);
}

}  // namespace dwell
