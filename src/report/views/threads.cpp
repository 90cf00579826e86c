// Every process and thread, after their sums by origin and by program where there are several of one.

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/tasks.h"
#include "base/text.h"
#include "report/numbers.h"
#include "report/views.h"

namespace dwell {
namespace {

std::vector<uint32_t> costliest_first(const std::vector<TaskCost>& costs) {
  std::vector<uint32_t> ids(costs.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::ranges::stable_sort(ids, std::greater(), [&](uint32_t id) { return costs[id].cost.weight; });
  return ids;
}

// Time that no process is known to have used, such as [unsampled], is in an entry that is no process.
bool is_process(const Process& process) { return process.pid != 0 || !process.name.empty(); }

bool is_listed(const Process& process, const TaskCost& cost) { return cost.cost.weight != 0 || is_process(process); }

std::string task_name(const std::string& name) { return name.empty() ? "[unknown]" : printable(name); }

void print_sums(const View& view, const std::vector<TaskCost>& costs, std::string Process::* label, const char* title) {
  std::map<std::string, std::pair<Cost, size_t>> sums;
  size_t listed = 0;
  for (ProcessId id = 0; id < costs.size(); ++id) {
    if (!is_listed(view.profile.processes[id], costs[id])) continue;
    auto& [cost, count] = sums[view.profile.processes[id].*label];
    cost += costs[id].cost;
    count += is_process(view.profile.processes[id]) ? 1 : 0;
    ++listed;
  }
  if (sums.size() == 1 || sums.size() == listed) return;
  std::vector<std::pair<std::string, std::pair<Cost, size_t>>> ranked(sums.begin(), sums.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.second.first.weight; });
  Table table({{"Share"}, {"", Fit::kMargin}, {"", Fit::kExtra}, {"Processes"}, {title, Fit::kName}});
  for (const auto& [name, sum] : ranked) {
    table.add_row({Cells::share(sum.first, view.whole, Style::kBold),
                   Cells::margin(sum.first, view.whole),
                   view.cells.amount(sum.first.weight),
                   {sum.second == 0 ? "" : format_count(sum.second)},
                   {task_name(name)}});
  }
  table.print(view.screen);
  view.screen.line();
}

}  // namespace

void print_threads_view(const View& view) {
  const Profile& profile = view.profile;
  const std::vector<TaskCost> processes = process_costs(profile);
  const std::vector<TaskCost> threads = thread_costs(profile);
  print_sums(view, processes, &Process::origin, "Origin");
  print_sums(view, processes, &Process::name, "Program");

  std::vector<std::vector<ThreadId>> threads_of(processes.size());
  for (const ThreadId id : costliest_first(threads)) {
    const Thread& thread = profile.threads[id];
    if (threads[id].cost.weight != 0 || thread.tid != 0) threads_of[thread.process].push_back(id);
  }
  const bool any_waits = std::ranges::any_of(processes, [](const TaskCost& task) { return task.waiting.weight != 0; });

  Table table({{"Share"},
               {"", Fit::kMargin},
               {"", Fit::kExtra},
               {"Waiting"},
               {"Id"},
               {"Process and thread", Fit::kName},
               {"Origin", Fit::kText},
               {"Hottest function", Fit::kText}});
  const auto add_task = [&](const TaskCost& task, int64_t id, const Cell& name, const std::string& origin) {
    const bool is_sampled = task.cost.weight != 0;
    table.add_row({Cells::share(task.cost, view.whole, name.style),
                   Cells::margin(task.cost, view.whole),
                   view.cells.amount(task.cost.weight),
                   any_waits && is_sampled ? Cells::share(task.waiting, task.cost) : Cell(),
                   {id == 0 ? "" : std::to_string(id), Style::kDim},
                   name,
                   {printable(origin)},
                   is_sampled ? view.cells.name(task.hottest) : Cell()});
  };
  for (const ProcessId id : costliest_first(processes)) {
    const Process& process = profile.processes[id];
    const std::vector<ThreadId>& members = threads_of[id];
    if (!is_listed(process, processes[id]) && members.empty()) continue;
    add_task(processes[id], process.pid, {task_name(process.name), Style::kBold}, process.origin);
    for (const ThreadId member : members) {
      const Thread& thread = profile.threads[member];
      // Linux cuts a thread's name at 15 bytes.
      const bool says_nothing_new = members.size() == 1 && process.name.starts_with(thread.name);
      if (says_nothing_new) break;
      add_task(threads[member], thread.tid,
               {task_name(thread.name), Style::kPlain, member == members.back() ? "└─ " : "├─ "}, "");
    }
  }
  table.print(view.screen);
}

}  // namespace dwell
