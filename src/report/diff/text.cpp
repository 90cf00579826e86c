#include "base/text.h"
#include "report/cells.h"
#include "report/diff/diff_report.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

Style direction_style(bool grown) { return grown ? Style::kRed : Style::kGreen; }

void print_changes(const DiffReport& report, const Cells& cells, bool grown, Screen& screen) {
  const auto [changes, count] = report.changes(grown);
  if (changes.empty()) return;
  screen.line();
  screen.line(fmt::format("{}, by self cost", report.direction(grown)), Style::kBold);
  Table table(
      {{"Change"}, {"", Fit::kMargin}, {""}, {"Old"}, {"New"}, {"Function", Fit::kName}, {"Source", Fit::kText}});
  for (const FunctionChange* change : changes) {
    const Change& self = change->self;
    table.add_row({{report.signed_amount(self.delta()), direction_style(grown)},
                   {report.margin(self), Style::kDim},
                   {DiffReport::ratio(self)},
                   cells.amount(self.before.weight),
                   cells.amount(self.after.weight),
                   cells.name(change->function),
                   cells.source(change->function)});
    if (change->path.size() < 2) continue;
    Cell callers = cells.path({change->path.begin(), change->path.end() - 1}, change->path_reaches_root);
    for (PathFrame& frame : callers.path) frame.style = Style::kDim;
    callers.before = "      in ";
    table.add_wide_row(callers);
  }
  table.print(screen);
  if (changes.size() == count) return;
  screen.paragraph(fmt::format("{} more; --limit 0 shows all.", format_count(count - changes.size())), Style::kDim,
                   "  ");
}

}  // namespace

void print_diff_text(const DiffReport& report, const Terminal& terminal, Output& out) {
  Screen screen(out, terminal);
  const Cells cells(report.paired);
  const Diff& diff = report.diff;
  for (const auto& [label, side] : {std::pair("Old  ", report.sides[0]), std::pair("New  ", report.sides[1])}) {
    screen.paragraph(printable(side.path + ": " + side.measurement), Style::kPlain, label);
  }
  for (const std::string& warning : report.warnings) print_warning(screen, warning);
  screen.line();
  screen.paragraph(report.headline(), diff.whole.beyond_noise ? direction_style(diff.whole.delta() > 0) : Style::kBold);
  if (!diff.origin.empty()) {
    const std::string lead = fmt::format("{} in ", report.signed_amount(diff.at_origin.delta()));
    screen.line(lead + fit_path(cells.path(diff.origin).path, screen.width() - display_width(lead), terminal).text);
  }
  print_changes(report, cells, true, screen);
  print_changes(report, cells, false, screen);
  if (report.changes(true).second + report.changes(false).second == 0) {
    screen.paragraph(diff.whole.margin == 0 ? "No function's self cost changed."
                                            : "No function's self cost changed by more than sampling noise.");
    if (diff.whole.margin != 0 && !diff.whole.beyond_noise) {
      screen.paragraph("To see a smaller change, record both with --repeat.", Style::kDim);
    }
  }
  if (!report.fail_above) return;
  screen.line();
  screen.paragraph(printable(report.verdict()), direction_style(report.fails()));
}

}  // namespace dwell
