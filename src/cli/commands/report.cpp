#include <unistd.h>

#include "base/progress.h"
#include "cli/load.h"
#include "report/json.h"
#include "report/views.h"

namespace dwell {
namespace {

int run_report(const Arguments& arguments) {
  const Progress progress("making the report");
  ViewOptions options = {.view = arguments.text("--view", "summary"),
                         .path = profile_path(arguments),
                         .focus = arguments.text("--focus"),
                         .limit = arguments.integer("--limit", 0, INT32_MAX),
                         .keep_recursion = arguments.has("--keep-recursion")};
  if (const auto percent = arguments.number("--min-share", 0, 100)) options.least_share = *percent / 100;
  if (const std::string order = arguments.text("--sort"); !order.empty()) {
    options.order = order == "self" ? Order::kSelf : order == "total" ? Order::kTotal : Order::kCalls;
  }
  const Profile profile = load_profile(options.path, arguments);
  Output out("-");
  if (arguments.has("--json")) {
    write_json_report(profile, options, out);
  } else {
    print_view(profile, options, Terminal::of(STDOUT_FILENO), out);
  }
  out.commit();
  return 0;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Print a profile as a summary, a table or a tree",
      .examples = {"dwell report", "dwell report --view callers --focus malloc", "dwell report cpu.pprof --json"},
      .options = with_filter_options({
          {"FILE", "", "A profile in any format, or - (default: the newest .dwell file here)"},
          {"--view", "VIEW", "What to print", Arity::kOptional, view_names()},
          {"--json", "", "Print JSON"},
          {"--sort", "KEY", "What ranks the rows", Arity::kOptional, {"self", "total", "calls"}},
          {"-n,--limit", "N", "Show this many rows or entries; 0 for all"},
          {"--min-share", "PERCENT", "Leave smaller rows out of a tree"},
          {"--keep-recursion", "", "Show every frame of a recursion in the tree"},
      }),
      .run = run_report,
  };
}

}  // namespace dwell
