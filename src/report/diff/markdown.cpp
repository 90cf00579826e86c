// GitHub's Markdown, for a comment on a pull request.

#include <algorithm>

#include "base/text.h"
#include "report/cells.h"
#include "report/diff/diff_report.h"
#include "report/numbers.h"

namespace dwell {
namespace {

constexpr size_t kMarkdownNameWidth = 80;

std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]<>|&~#$!@").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// In a table, even a code span's bars need a backslash.
std::string code_span(std::string_view text, bool in_table) {
  std::string body;
  for (const char letter : text) body += letter == '|' && in_table ? "\\|" : std::string(1, letter);
  const size_t backticks = std::ranges::count(text, '`');
  const std::string fence = std::string(backticks + 1, '`');
  return fmt::format("{0}{1}{2}{1}{0}", fence, backticks == 0 ? "" : " ", body);
}

std::string plain_path(const Cells& cells, const std::vector<FunctionId>& path, bool reaches_root) {
  return fit_path(cells.path(path, reaches_root).path, kMarkdownNameWidth, {}).text;
}

void write_changes(const DiffReport& report, const Cells& cells, bool grown, Output& out) {
  const auto [changes, count] = report.changes(grown);
  if (changes.empty()) return;
  out.print("\n| {}, by self cost | Change | | Old | New | In |\n|:--|--:|--:|--:|--:|:--|\n", report.direction(grown));
  for (const FunctionChange* change : changes) {
    const Change& self = change->self;
    const std::vector<FunctionId>& path = change->path;
    const std::string callers =
        path.size() < 2 ? ""
                        : code_span(plain_path(cells, {path.begin(), path.end() - 1}, change->path_reaches_root), true);
    out.print("| {} | {}{}{} | {} | {} | {} | {} |\n",
              code_span(shorten_name(cells.name(change->function).text, kMarkdownNameWidth), true),
              report.signed_amount(self.delta()), self.margin == 0 ? "" : " ", report.margin(self),
              DiffReport::ratio(self), report.amount(self.before.weight), report.amount(self.after.weight), callers);
  }
  if (changes.size() != count) out.print("\nAnd {} more.\n", format_count(count - changes.size()));
}

}  // namespace

void write_diff_markdown(const DiffReport& report, Output& out) {
  const Cells cells(report.paired);
  out.print("**{}**\n", report.headline());
  if (report.fail_above) out.print("\n{}\n", markdown_text(report.verdict()));
  if (!report.diff.origin.empty()) {
    out.print("\n{} in {}\n", report.signed_amount(report.diff.at_origin.delta()),
              code_span(plain_path(cells, report.diff.origin, true), false));
  }
  write_changes(report, cells, true, out);
  write_changes(report, cells, false, out);
  out.write("\n");
  for (const auto& [label, side] : {std::pair("Old", report.sides[0]), std::pair("New", report.sides[1])}) {
    out.print("- {}: {}, {}\n", label, code_span(printable(side.path), false), markdown_text(side.measurement));
  }
  for (const std::string& warning : report.warnings) out.print("- {}\n", markdown_text(warning));
}

}  // namespace dwell
