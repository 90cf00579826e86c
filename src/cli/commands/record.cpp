#include "record/record.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "base/progress.h"
#include "base/text.h"
#include "cli/command.h"
#include "formats/read.h"
#include "report/summary.h"
#include "report/waits.h"

namespace dwell {
namespace {

void check_combination(const Arguments& arguments) {
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw UsageError(message);
  };
  const std::string mode = arguments.text("--mode", "cpu");
  const bool attaches = arguments.has("--pid");
  require(attaches || arguments.has("CMD"), "record needs a program to run, as in 'dwell -- ./my_program', or --pid");
  require(!attaches || !arguments.has("CMD"), "record takes a program or --pid, not both");
  require(!attaches || mode == "cpu" || mode == "wall",
          "--pid works in the cpu and wall modes; the others must start the program");
  require(!attaches || !arguments.has("--repeat"), "--repeat needs a program to run, not --pid");
  require(attaches || !arguments.has("--duration"), "--duration goes with --pid");
  require(mode == "calls" || !(arguments.has("--only") || arguments.has("--library")),
          "--only and --library go with --mode calls");
  require(mode == "instructions" || !arguments.has("--cache"), "--cache goes with --mode instructions");
  require(
      arguments.has("--push") || !(arguments.has("--every") || arguments.has("--service") || arguments.has("--label")),
      "--every, --service and --label go with --push");
}

void print_where_it_waits(const Profile& profile) { fmt::print(stderr, "{}", describe_waits(profile)); }

// The exit status is the program's, even if standard error is a pipe whose reader has left.
void tell_result(const RecordResult& result, bool is_quiet) {
  std::signal(SIGPIPE, SIG_IGN);
  const Progress progress("making the summary");
  const bool summarises = !is_quiet && std::filesystem::is_regular_file(result.path);
  const Profile profile = summarises ? read_profile(result.path) : Profile();
  try {
    if (summarises) print_summary(profile, result.path, STDERR_FILENO);
  } catch (const Error& error) {
    std::fprintf(stderr, "dwell: %s\n", printable(error.what()).c_str());
  }
  if (!result.warning.empty()) std::fprintf(stderr, "dwell: %s\n", printable(result.warning).c_str());
}

int run_record(const Arguments& arguments) {
  const RecordOptions options = {
      .command = arguments.list("CMD"),
      .pid = arguments.integer("--pid", 1, INT32_MAX),
      .duration_s = arguments.number("--duration", 0.001, 1e9),
      .on_idle = arguments.has("--quiet") ? nullptr : print_where_it_waits,
      .shows_progress = !arguments.has("--quiet"),
      .output = arguments.text("--output"),
      .mode = arguments.text("--mode", "cpu"),
      .rate_hz = arguments.number("--rate", 1, 20'000),
      .repeat = static_cast<uint32_t>(arguments.integer("--repeat", 1, 1'000'000).value_or(1)),
      .push_url = arguments.text("--push"),
      .service = arguments.text("--service"),
      .labels = arguments.list("--label"),
      .push_every_s = arguments.number("--every", 0.5, 3000).value_or(15),
      .only = arguments.text("--only"),
      .libraries = arguments.list("--library"),
      .simulate_cache = arguments.has("--cache"),
  };
  check_combination(arguments);
  try {
    const RecordResult result = record(options);
    tell_result(result, arguments.has("--quiet"));
    return result.status;
  } catch (const LaunchError& error) {
    fmt::print(stderr, "dwell: {}\n", printable(error.what()));
    return error.status();
  }
}

}  // namespace

Command record_command() {
  return {
      .name = "record",
      .summary = "Run a program, save its profile and print a summary",
      .examples = {"dwell -- ./my_program input.txt", "dwell record --repeat 20 -o quick.dwell -- ./short_program",
                   "dwell record --mode wall --pid 4321 --duration 10"},
      .options =
          {
              {"-o,--output", "FILE", "Save the profile here, not in PROGRAM.N.dwell"},
              {"--mode",
               "MODE",
               "What to measure",
               Arity::kOptional,
               {"cpu", "wall", "alloc", "calls", "instructions"}},
              {"-p,--pid", "PID", "Sample a running process and its descendants, until Ctrl-C"},
              {"--duration", "SECONDS", "With --pid, stop after this long"},
              {"--rate", "HZ", "Samples a second on each thread (default: 1000, and more at first)"},
              {"--repeat", "N", "Run the program N times, into one profile"},
              {"--only", "RE", "With --mode calls, count only the functions that match"},
              {"--library", "NAME", "With --mode calls, count this library's functions", Arity::kAny},
              {"--cache", "", "With --mode instructions, also simulate cache and branch misses"},
              {"--push", "URL", "Also send the profile to Grafana Pyroscope as it grows"},
              {"--every", "SECONDS", "With --push, how often (default: 15)"},
              {"--service", "NAME", "With --push, the service to file it under (default: the program's name)"},
              {"--label", "NAME=VALUE", "With --push, another label", Arity::kAny},
              {"-q,--quiet", "", "Print no summary"},
              {"CMD", "", "The program and its arguments", Arity::kAny},
          },
      .run = run_record,
      .takes_command_line = true,
      .failure_status = kExitRecordFailed,
  };
}

}  // namespace dwell
