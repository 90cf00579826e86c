// The cost of OCaml's runtime, by class, with the user's lines that cause it.

#include <algorithm>

#include "analysis/counting.h"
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
  if (is_in("Hashtbl.")) return "use Hashtbl.Make with the key's equal";
  if (is_in("List.assoc") || is_in("List.mem") || is_in("List.remove_assoc")) {
    return "lookups walk a list: try a Map or a Hashtbl";
  }
  return "use a monomorphic one: String.equal, Int.compare";
}

std::string_view runtime_advice(const Profile& profile, const RuntimeCost& entry) {
  switch (entry.runtime_class) {
    case RuntimeClass::kCompare:
      return compare_advice(profile.functions()[entry.causes.front().through].name);
    case RuntimeClass::kHash:
      return "use Hashtbl.Make with a hash for the key's type";
    case RuntimeClass::kMinorGc:
      return "try a larger minor heap: OCAMLRUNPARAM=s=8M";
    case RuntimeClass::kMajorGc:
      return "trade memory for time: OCAMLRUNPARAM=o=200";
    case RuntimeClass::kWriteBarrier:
      return "fields and arrays known to hold ints skip it";
    case RuntimeClass::kExceptions:
      return "raise_notrace records no backtrace";
    case RuntimeClass::kDomainWait:
      return "use no more domains than cores";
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

void print_class_line(const View& view, const RuntimeCost& entry, const Cost& whole) {
  const Terminal& terminal = view.screen.terminal();
  const std::string part = fmt::format("  {:>6}  ", format_share(share(entry.cost, whole)));
  const std::string_view name = describe(entry.runtime_class);
  const std::string line = terminal.paint(part, Style::kBold) + terminal.paint(name, Style::kMagenta);
  // Advice is about time, and only worth taking where the cost is large.
  const bool advises = share(entry.cost, whole) >= kLargeClassShare && view.profile.unit() != Unit::kBytes;
  const std::string_view advice = advises ? runtime_advice(view.profile, entry) : "";
  if (!advice.empty() && part.size() + name.size() + 3 + advice.size() <= view.screen.width()) {
    return view.screen.line(line + terminal.paint(fmt::format(" → {}", advice), Style::kGreen));
  }
  view.screen.line(line);
  if (!advice.empty()) view.screen.paragraph(advice, Style::kGreen, std::string(part.size(), ' ') + "→ ");
}

void add_causes(Table& table, const View& view, const RuntimeCost& entry, const Cost& whole, Length length) {
  const size_t most = length == Length::kShort ? kCausesInSummary : kCausesInView;
  for (size_t rank = 0; rank < std::min(most, entry.causes.size()); ++rank) {
    const auto& [place, through, cost] = entry.causes[rank];
    if (rank != 0 && length == Length::kShort && share(cost, entry.cost) < kLeastCauseShare) break;
    Cell cause = place.function == kNone ? Cell{"[no OCaml caller]", Style::kDim} : view.cells.name(place.function);
    if (through != kNone) {
      const std::string library = view.cells.name(through).text;
      cause.after = " via " + library.substr(library.starts_with("Stdlib.") ? library.find('.') + 1 : 0);
    }
    table.add_row({{fmt::format("{:>13}", format_share(share(cost, whole)))},
                   length == Length::kFull ? Cells::margin(cost, whole) : Cell(),
                   cause,
                   view.cells.place(place)});
  }
}

}  // namespace

void print_runtime_section(const View& view, const std::vector<RuntimeCost>& costs, Length length) {
  Cost whole;
  for (const RuntimeCost& entry : costs) whole += entry.cost;
  view.screen.paragraph(describe_split(costs, whole), Style::kBold);
  Table table({{""}, {"", Fit::kMargin}, {"", Fit::kName}, {"", Fit::kText}});
  std::string small_classes;
  size_t listed = 0;
  for (const RuntimeCost& entry : costs) {
    if (!is_runtime_cost(entry.runtime_class)) continue;
    // The other primitives are many things, so their sum has to be larger to matter.
    const double large = (entry.runtime_class == RuntimeClass::kPrimitives ? 3 : 1) * kLargeClassShare;
    if (length == Length::kFull || (share(entry.cost, whole) >= large && listed < kClassesInSummary)) {
      print_class_line(view, entry, whole);
      add_causes(table, view, entry, whole, length);
      table.print(view.screen);
      ++listed;
    } else {
      small_classes += fmt::format("{}{} {}", small_classes.empty() ? "" : ", ", describe(entry.runtime_class),
                                   format_share(share(entry.cost, whole)));
    }
  }
  if (!small_classes.empty()) view.screen.paragraph(small_classes, Style::kDim, listed == 0 ? "  " : "  also ");
}

void print_runtime_view(const View& view) {
  if (!is_ocaml_profile(view.profile, view.cells.kinds())) {
    view.screen.paragraph("The profile holds no OCaml code.");
    return;
  }
  print_runtime_section(view, runtime_costs(view.profile, view.cells.kinds(), without_counting(view.profile)),
                        Length::kFull);
}

}  // namespace dwell
