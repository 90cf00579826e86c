#include <cstdio>

#include "analysis/estimated_stacks.h"
#include "base/error.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/load.h"
#include "record/push/pusher.h"

namespace dwell {
namespace {

// Here --to is the server, so there is no filter by time.
std::vector<Option> push_filters() {
  std::vector<Option> filters = filter_options();
  std::erase_if(filters, [](const Option& filter) { return filter.names == "--from" || filter.names == "--to"; });
  return filters;
}

int run_push(const Arguments& arguments) {
  Pusher pusher(
      {.url = arguments.text("--to"), .service = arguments.text("--service"), .labels = arguments.list("--label")});
  const std::string path = profile_path(arguments);
  Arguments filters;
  for (const Option& filter : push_filters()) {
    if (arguments.has(filter.names)) filters.set(filter.names, arguments.list(filter.names));
  }
  Profile profile = load_profile(path, filters);
  estimate_stacks(profile);
  warn_of_caveats(profile, path);
  const Progress progress("pushing");
  const PushResult result = pusher.push(std::move(profile));
  end_progress();
  fmt::print(stderr, "Pushed {} in {} request{}{}.\n", printable(path), result.requests,
             result.requests == 1 ? "" : "s",
             result.dated_now ? ", dated now, as servers refuse profiles from over an hour ago" : "");
  return 0;
}

}  // namespace

Command push_command() {
  std::vector<Option> options = {
      {"FILE", "", "A profile in any format, or - (default: the newest .dwell file here)"},
      {"--to", "URL", "The server. Credentials come from DWELL_PUSH_TOKEN, or DWELL_PUSH_USER and DWELL_PUSH_PASSWORD",
       Arity::kRequired},
      {"--service", "NAME", "The service to file it under", Arity::kRequired},
      {"--label", "NAME=VALUE", "Another label; may be repeated", Arity::kAny},
  };
  for (const Option& filter : push_filters()) options.push_back(filter);
  return {
      .name = "push",
      .summary = "Send a profile to Grafana Pyroscope",
      .examples = {"dwell push --to http://localhost:4040 --service ledger",
                   "DWELL_PUSH_TOKEN=... dwell push run.dwell --to https://profiles.example.com --service ledger "
                   "--label env=prod"},
      .options = options,
      .run = run_push,
  };
}

}  // namespace dwell
