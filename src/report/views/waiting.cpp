// Where the threads of a wall-clock profile are blocked.

#include <algorithm>

#include "analysis/tasks.h"
#include "analysis/waits.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/views/sections.h"

namespace dwell {
namespace {

constexpr size_t kMainWaitsInSummary = 4;
constexpr size_t kWaitsInSummary = 7;
constexpr double kLeastWaitShare = 0.01;

void print_running_and_waiting(const View& view) {
  const std::vector<TaskCost> threads = thread_costs(view.profile);
  const std::vector<bool> is_main = main_threads(view.profile);
  for (const bool wants_main : {true, false}) {
    TaskCost sum;
    size_t count = 0;
    for (ThreadId thread = 0; thread < threads.size(); ++thread) {
      if (is_main[thread] != wants_main || threads[thread].cost.weight == 0) continue;
      sum.cost += threads[thread].cost;
      sum.waiting += threads[thread].waiting;
      ++count;
    }
    if (count == 0) continue;
    const std::string who =
        wants_main && count == 1 ? "Main thread" : format_counted(count, wants_main ? "main thread" : "other thread");
    const double waiting = share(sum.waiting, sum.cost);
    view.screen.paragraph(fmt::format("{}: running {}, waiting {} {}", who, format_share(1 - waiting),
                                      format_share(waiting), format_margin(share_margin(sum.waiting, sum.cost))),
                          Style::kBold);
  }
}

// "worker" for one thread, and "64 × worker-…" for several.
std::string describe_threads(const Profile& profile, const Wait& wait) {
  const auto name_of = [&](ThreadId id) -> std::string_view {
    const Thread& thread = profile.threads[id];
    return thread.name.empty() ? profile.processes[thread.process].name : thread.name;
  };
  if (wait.is_main && wait.threads.size() == 1 && profile.processes.size() <= 2) return "main";
  std::string_view common = name_of(wait.threads.front());
  bool differ = false;
  for (const ThreadId thread : wait.threads) {
    differ |= name_of(thread) != common;
    common = common.substr(0, std::ranges::mismatch(common, name_of(thread)).in1 - common.begin());
  }
  const std::string name = common.empty() ? "" : printable(common) + (differ ? "…" : "");
  if (wait.threads.size() == 1) return name.empty() ? std::to_string(profile.threads[wait.threads.front()].tid) : name;
  if (name.empty()) return format_counted(wait.threads.size(), "thread");
  return fmt::format("{} × {}", format_count(wait.threads.size()), name);
}

// Ends the path at pthread_cond_wait, and not at the __futex function inside it.
std::vector<FunctionId> without_library_insides(const View& view, std::vector<FunctionId> path) {
  const auto is_library = [&](FunctionId function) { return view.cells.kinds()[function].kind == Kind::kLibrary; };
  while (path.size() > 1 && is_library(path.back()) && is_library(path[path.size() - 2]) &&
         view.profile.functions()[path.back()].name.starts_with("__")) {
    path.pop_back();
  }
  return path;
}

}  // namespace

void print_waits_section(const View& view, Length length) {
  print_running_and_waiting(view);
  std::vector<Wait> found = waits(view.profile, view.cells.kinds());
  if (length == Length::kShort) {
    int64_t longest_life = 0;
    for (const Wait& wait : found)
      longest_life = std::max<int64_t>(longest_life, wait.lifetime.weight / wait.threads.size());
    // Many short processes that wait in turn add up, so the test is on the sum.
    std::erase_if(found, [&](const Wait& wait) { return share(wait.cost, {longest_life}) < kLeastWaitShare; });
    const size_t main_waits = std::ranges::count_if(found, &Wait::is_main);
    if (main_waits > kMainWaitsInSummary) found.erase(found.begin() + kMainWaitsInSummary, found.begin() + main_waits);
  }
  const size_t shown =
      length == Length::kShort ? std::min(found.size(), kWaitsInSummary) : view.rows_shown(found.size());
  Table table(
      {{"Wait"}, {"", Fit::kMargin}, {"Per thread", Fit::kExtra}, {"Thread", Fit::kText}, {"Blocked in", Fit::kName}});
  for (const Wait& wait : std::span(found).first(shown)) {
    Cell path = view.cells.path(without_library_insides(view, wait.path), wait.reaches_root);
    if (wait.place.line != 0) path.after = "  " + view.cells.place(wait.place).text;
    table.add_row({Cells::share(wait.cost, wait.lifetime, wait.is_main ? Style::kBold : Style::kPlain),
                   Cells::margin(wait.cost, wait.lifetime),
                   view.cells.amount(static_cast<double>(wait.cost.weight) / wait.threads.size()),
                   {describe_threads(view.profile, wait)},
                   std::move(path)});
  }
  table.print(view.screen);
  if (length == Length::kFull) view.print_rest(found.size(), shown);
}

void print_waits_view(const View& view) {
  if (std::ranges::none_of(view.profile.samples, &Sample::waiting)) {
    view.screen.paragraph("No sample is of a waiting thread. Only a profile recorded with --mode wall has those.");
    return;
  }
  print_waits_section(view, Length::kFull);
}

}  // namespace dwell
