#include "report/summary.h"

#include <algorithm>
#include <optional>

#include "analysis/counting.h"
#include "analysis/estimated_stacks.h"
#include "analysis/merge.h"
#include "analysis/places.h"
#include "base/progress.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/views/advice.h"
#include "report/views/sections.h"

namespace dwell {
namespace {

constexpr size_t kTallestSummary = 40;
constexpr size_t kFewestFunctions = 5;
constexpr size_t kMostFunctions = 12;
constexpr size_t kFewestPaths = 3;
constexpr size_t kMostPaths = 10;
constexpr double kLeastHotShare = 0.005;

// Text that is made before its turn, to learn how many lines it leaves for the rest.
class Passage {
 public:
  explicit Passage(const View& of)
      : screen_(out_, of.screen.terminal()), view_{of.profile, of.options, of.cells, of.whole, screen_} {}

  const View& view() const { return view_; }
  size_t height() const { return screen_.lines() == 0 ? 0 : screen_.lines() + 1; }
  void print(Screen& screen) const {
    if (height() == 0) return;
    screen.line();
    screen.line(std::string_view(out_.text()).substr(0, out_.text().size() - 1));
  }

 private:
  Output out_;
  Screen screen_;
  View view_;
};

void print_other_metrics(const View& view) {
  std::string others;
  for (size_t index = 0; index < view.profile.metrics.size(); ++index) {
    if (index == view.profile.metric) continue;
    const Metric& metric = view.profile.metrics[index];
    const Cost whole = whole_cost(view.profile, {.metric = index});
    if (whole.weight == 0) continue;
    const std::string amount = format_amount(whole.weight, metric.unit);
    others += others.empty() ? "" : ", ";
    others += metric.name == "bytes" ? fmt::format("bytes ({})", amount) : fmt::format("{} {}", amount, metric.name);
  }
  if (!others.empty()) view.screen.paragraph(printable("Also, by --metric: " + others), Style::kDim);
}

void print_hot_functions(const View& view, const Selection& selection, const Cost& whole, size_t most) {
  const std::vector<FunctionCost> costs = function_costs(view.profile, selection);
  const std::vector<Location> places = hottest_lines(view.profile, selection);
  Table table({{"Self"},
               {"", Fit::kMargin},
               {"", Fit::kExtra},
               {"Total"},
               {"Calls"},
               {"Per call"},
               {"Function", Fit::kName},
               {"Where", Fit::kText}});
  const bool is_timed = whole.weight != 0;
  size_t shown = 0;
  for (const FunctionId function : rank_functions(view.profile, costs, is_timed ? Order::kSelf : Order::kCalls)) {
    const auto& [self, total, calls] = costs[function];
    const bool is_hot = share(self, whole) >= kLeastHotShare || (self.weight != 0 && shown < kFewestFunctions);
    if (shown++ == most || (is_timed && !is_hot)) break;
    std::vector<Cell> row = {Cells::share(self, whole, Style::kBold),
                             Cells::margin(self, whole),
                             view.cells.amount(self.weight),
                             Cells::share(total, whole),
                             Cells::calls(calls),
                             view.cells.per_call(function),
                             view.cells.name(function),
                             view.cells.place(places[function])};
    if (!is_timed) std::fill_n(row.begin(), 4, Cell());
    table.add_row(std::move(row));
  }
  table.print(view.screen);
}

// The user's function with the most cost in itself and in the libraries that it calls.
FunctionId hottest_own_function(const Profile& stacked, const std::vector<FunctionKind>& kinds,
                                const Selection& selection) {
  const std::vector<StackId> own_frames = innermost_own_frames(stacked, kinds);
  std::vector<int64_t> weights(kinds.size());
  for_each_cost(stacked, selection, [&](const Sample& sample, const Cost& cost) {
    weights[stacked.function_of(own_frames[sample.stack])] += cost.weight;
  });
  weights[kNone] = 0;
  return std::ranges::max_element(weights) - weights.begin();
}

// Nearly every block of a C++ or Rust program is asked for by the standard library's allocator, which tells nobody
// anything. Nothing if no sample would move.
std::optional<Profile> with_library_bytes_on_callers(const Profile& profile, const std::vector<FunctionKind>& kinds) {
  if (profile.unit() != Unit::kBytes || !profile.recording.has_stacks) return std::nullopt;
  const std::vector<StackId> own_frames = innermost_own_frames(profile, kinds);
  std::optional<Profile> charged;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const StackId stack = profile.samples[index].stack;
    if (kinds[profile.function_of(stack)].kind != Kind::kLibrary || own_frames[stack] == kNone) continue;
    if (profile.weight(index) == 0) continue;
    if (!charged) charged = copy_profile(profile);
    charged->samples[index].stack = own_frames[stack];
  }
  return charged;
}

}  // namespace

void print_summary_view(const View& view) {
  const WithStacks with_stacks(view.profile);
  const Profile& stacked = with_stacks.get();
  const std::vector<FunctionKind>& kinds = view.cells.kinds();
  const Selection running = {.keep = [](const Sample& sample) { return !sample.waiting; }};
  const Cost busy = whole_cost(view.profile, running);
  const bool has_waits = busy.weight != view.whole.weight;
  const Selection net = without_counting(stacked);
  const Selection program = {[&](const Sample& sample) { return !sample.waiting && (!net.keep || net.keep(sample)); }};
  const std::vector<RuntimeCost> classes = runtime_costs(stacked, kinds, program);
  print_recording_advice(view, classes);
  if (view.whole.weight != 0) print_other_metrics(view);

  const std::optional<Profile> charged = with_library_bytes_on_callers(view.profile, kinds);
  Passage waits(view);
  Passage functions({charged ? *charged : view.profile, view.options, view.cells, view.whole, view.screen});
  Passage paths(view);
  Passage runtime(view);
  Passage regions(view);
  Passage next(view);
  if (has_waits) print_waits_section(waits.view(), Length::kShort);
  if (busy.weight != 0 && view.profile.unit() != Unit::kBytes && view.profile.recording.mode != "alloc" &&
      is_ocaml_profile(stacked, kinds)) {
    print_runtime_section(runtime.view(), classes, Length::kShort);
  }
  if (view.profile.regions.size() > 1) print_regions_section(regions.view(), Length::kShort);
  if (view.whole.weight != 0) print_next_commands(next.view(), hottest_own_function(stacked, kinds, program), classes);
  if (has_waits && busy.weight != 0) {
    functions.view().screen.paragraph(
        fmt::format("Running, {} in all", format_amount(busy.weight, view.profile.unit())), Style::kBold);
  }

  if (charged) {
    functions.view().screen.paragraph("Self includes library code that a function calls; --view top has it apart.",
                                      Style::kDim);
  }

  // Two headings with their blank lines, and the shell's prompt.
  const size_t taken = view.screen.lines() + waits.height() + runtime.height() + regions.height() + next.height() +
                       functions.height() + 5;
  const size_t room = std::min(view.screen.terminal().height, kTallestSummary);
  const size_t spare = room - std::min(room, taken);
  print_hot_functions(functions.view(), running, busy, std::clamp((spare + 1) / 2, kFewestFunctions, kMostFunctions));
  const size_t left = spare - std::min(spare, functions.view().screen.lines() - 1);
  print_paths_section(paths.view(), charged ? *charged : stacked, running, std::clamp(left, kFewestPaths, kMostPaths));
  for (const Passage* section : {&waits, &functions, &paths, &runtime, &regions, &next}) section->print(view.screen);
}

void print_summary(const Profile& profile, const std::string& path, int fd) {
  Output out;
  print_view(profile, {.path = path}, Terminal::of(fd), out);
  end_progress();
  write_all(fd, out.text(), "the summary");
}

}  // namespace dwell
