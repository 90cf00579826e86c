#include <unistd.h>

#include "base/error.h"
#include "base/progress.h"
#include "cli/load.h"
#include "report/diff/diff_report.h"
#include "report/pictures/pictures.h"

namespace dwell {
namespace {

int run_diff(const Arguments& arguments) {
  const Progress progress("comparing");
  if (arguments.has("OLD") && !arguments.has("NEW")) fail("diff takes two profiles, or none for the newest two");
  const std::vector<std::string> paths =
      arguments.has("OLD") ? std::vector{arguments.text("OLD"), arguments.text("NEW")} : newest_profiles(2);
  if (paths[0] == "-" && paths[1] == "-") fail("only one of the two profiles can come from standard input");
  const std::optional<double> fail_above = arguments.number("--fail-above", 0, 1e6);
  const std::optional<long> limit = arguments.integer("--limit", 0, INT32_MAX);
  const std::string format = arguments.text("--format", arguments.has("--json") ? "json" : "text");
  if (arguments.has("--json") && format != "json") fail("--json cannot go with --format {}", format);
  const std::string destination = arguments.text("--output", "-");
  Output out(destination);

  const Profile old_profile = load_profile(paths[0], arguments);
  DiffReport report(old_profile, paths[0], load_profile(paths[1], arguments), paths[1]);
  report.fail_above = fail_above;
  report.limit = limit.value_or(report.limit);
  if (format == "json") {
    write_diff_json(report, out);
  } else if (format == "markdown") {
    write_diff_markdown(report, out);
  } else if (format == "svg") {
    write_diff_flame_graph(report, out);
  } else {
    print_diff_text(report, destination == "-" ? Terminal::of(STDOUT_FILENO) : Terminal(), out);
  }
  out.commit();
  return report.fails() ? kExitNo : 0;
}

}  // namespace

Command diff_command() {
  return {
      .name = "diff",
      .summary = "Say what got slower or faster between two profiles",
      .examples = {"dwell diff", "dwell diff main.dwell branch.dwell --fail-above 5 --format markdown",
                   "dwell diff old.dwell new.dwell --format svg -o change.svg"},
      .options = with_filter_options({
          {"OLD", "", "A profile in any format (default: the second newest .dwell file here)"},
          {"NEW", "", "The profile to compare with it (default: the newest)"},
          {"--fail-above", "PERCENT", "Exit 1 if the total or a function grew by this much of the old total"},
          {"--format", "FORMAT", "What to write", Arity::kOptional, {"text", "markdown", "json", "svg"}},
          {"--json", "", "Short for --format json"},
          {"-o,--output", "OUT", "Write here, not to standard output"},
          {"-n,--limit", "N", "List this many functions in each direction; 0 for all"},
      }),
      .run = run_diff,
  };
}

}  // namespace dwell
