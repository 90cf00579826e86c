#include "report/views/advice.h"

#include <algorithm>
#include <cmath>

#include "analysis/coverage.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

constexpr double kTooWideMargin = 0.05;
constexpr double kCostlyCollection = 0.2;
constexpr double kWantedMargin = 0.03;

struct Suggestion {
  std::string command;
  std::string_view purpose;
};

// Whether dwell made the recording by running a command, which can be run again.
bool can_run_again(const Recording& recording) { return !recording.command.empty() && !recording.sampler.empty(); }

bool can_be_typed(const View& view, const std::string& command) {
  return command == printable(command) && display_width(command) + 4 <= view.screen.width();
}

std::string rerun_command(const View& view, const std::string& options) {
  const std::string whole = fmt::format("dwell {} -- {}", options, command_line(view.profile));
  return can_be_typed(view, whole) ? whole
                                   : elide_end(fmt::format("dwell {} -- CMD", options), view.screen.width() - 4);
}

void print_rerun(const View& view, const std::string& options) {
  view.screen.line("    " + rerun_command(view, options), Style::kGreen);
}

// Rounded up to 1, 2 or 5 times a power of ten.
int64_t round_count_up(double count) {
  for (int64_t power = 1;; power *= 10) {
    for (const int64_t step : {1, 2, 5}) {
      if (static_cast<double>(step * power) >= count || power > INT32_MAX) return step * power;
    }
  }
}

void warn_of_few_samples(const View& view) {
  const Recording& recording = view.profile.recording;
  if (view.whole.samples == 0 && recording.mode == "cpu" && can_run_again(recording) && !mostly_waits(view.profile)) {
    print_warning(view.screen, "The run was too short for a sample. To get some, run:");
    return print_rerun(view, fmt::format("--repeat {}", 100 * recording.runs));
  }
  // Where most of the cost was measured outright, the sampled part as a whole is the least certain.
  const double margin =
      std::max(widest_margin(view.whole), share_margin(coverage_of(view.profile).sampled, view.whole));
  if (margin <= kTooWideMargin) return;
  const std::string width = fmt::format("Only {}: a share can be off by {:.0f} points.",
                                        format_counted(view.whole.samples, "sample"), 100 * margin);
  if (!can_run_again(recording)) return print_warning(view.screen, width + " Record for longer to narrow that.");
  print_warning(view.screen, fmt::format("{} For {:g} points, run:", width, 100 * kWantedMargin));
  // The plain standard error of a half, which the margin of very few samples understates.
  const double plain_margin = kMarginDeviations * std::sqrt(view.whole.variance) / view.whole.weight / 2;
  const double runs = recording.runs * std::pow(std::max(plain_margin, margin) / kWantedMargin, 2);
  const std::string mode = recording.mode.empty() || recording.mode == "cpu" ? "" : "--mode " + recording.mode + " ";
  print_rerun(view, fmt::format("{}--repeat {}", printable(mode), round_count_up(runs)));
}

void warn_of_waiting(const View& view) {
  const Recording& recording = view.profile.recording;
  const std::string finding = fmt::format("The program mostly waits, or the machine is busy: it ran for {} of its {}.",
                                          format_share(share({recording.cpu_ns}, {recording.duration_ns})),
                                          format_amount(recording.duration_ns, Unit::kNanoseconds));
  if (!can_run_again(recording)) return print_warning(view.screen, finding + " --mode wall shows where.");
  print_warning(view.screen, finding + " To see where, run:");
  print_rerun(view, "--mode wall");
}

std::vector<Suggestion> suggestions(const View& view, FunctionId hottest_own, const std::vector<RuntimeCost>& classes,
                                    const std::string& file) {
  std::vector<Suggestion> found = {{"dwell view " + file, "flame graph"}};
  const Function& function = view.profile.functions()[hottest_own];
  const std::string annotate = fmt::format("dwell annotate {} {}", file, shell_quoted(function.name));
  if (function.file != kNone && can_be_typed(view, annotate)) found.push_back({annotate, "cost by line"});
  if (!view.profile.edges.empty()) {
    found.push_back({fmt::format("dwell report {} --view graph", file), "calls by caller"});
  } else if (view.profile.processes.size() > view.profile.recording.runs + 1) {
    found.push_back({fmt::format("dwell report {} --view threads", file), "cost by process"});
  } else {
    found.push_back({fmt::format("dwell report {} --view callers", file), "who calls these"});
  }
  Cost collection;
  for (const RuntimeCost& entry : classes) {
    if (entry.runtime_class == RuntimeClass::kMinorGc || entry.runtime_class == RuntimeClass::kMajorGc)
      collection += entry.cost;
  }
  if (share(collection, view.whole) >= kCostlyCollection && can_run_again(view.profile.recording)) {
    found.push_back({rerun_command(view, "--mode alloc"), "who allocates"});
  }
  return found;
}

}  // namespace

void print_recording_advice(const View& view, const std::vector<RuntimeCost>& classes) {
  if (mostly_waits(view.profile)) warn_of_waiting(view);
  warn_of_few_samples(view);
  const auto hooks = std::ranges::find(classes, RuntimeClass::kProfilingBuild, &RuntimeCost::runtime_class);
  if (hooks != classes.end()) {
    print_warning(view.screen,
                  fmt::format("{} goes to mcount, the cost of building with -p or -pg. Drop the flag: dwell "
                              "needs no special build.",
                              format_share(share(hooks->cost, view.whole))));
  }
}

void print_next_commands(const View& view, FunctionId hottest_own, const std::vector<RuntimeCost>& classes) {
  const std::string& path = view.options.path;
  std::string file = printable(shell_quoted(path.starts_with('-') ? "./" + path : path));
  const bool fits =
      display_width(file) + std::string_view("  dwell report  --view callers").size() <= view.screen.width();
  if (path == "-" || fits) {
    view.screen.line("Next", Style::kBold);
  } else {
    view.screen.paragraph(fmt::format("Next, where FILE is {}", file), Style::kBold);
  }
  if (path == "-" || !fits) file = "FILE";

  const std::vector<Suggestion> commands = suggestions(view, hottest_own, classes, file);
  size_t widest = 0;
  for (const Suggestion& suggestion : commands) widest = std::max(widest, display_width(suggestion.command));
  const bool has_room = widest + 22 <= view.screen.width();
  const Terminal& terminal = view.screen.terminal();
  for (const auto& [command, purpose] : commands) {
    const std::string comment = fmt::format("{:{}}# {}", "", widest - display_width(command) + 2, purpose);
    view.screen.line("  " + terminal.paint(command, Style::kGreen) +
                     (has_room ? terminal.paint(comment, Style::kDim) : ""));
  }
}

}  // namespace dwell
