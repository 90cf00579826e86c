#include "report/page/tracks.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analysis/matching.h"
#include "analysis/tasks.h"

namespace dwell {
namespace {

std::string task_label(const std::string& name, int64_t id, std::string_view fallback) {
  if (id == 0) return name.empty() ? std::string(fallback) : name;
  return fmt::format("{} ({})", name.empty() ? "thread" : name, id);
}

std::string process_label(const Process& process) {
  const std::string label = task_label(process.name, process.pid, process.origin.empty() ? "No thread" : "");
  return process.origin.empty() || label.empty() ? process.origin + label : process.origin + ": " + label;
}

void add_track(Tracks& tracks, Track track, const std::vector<uint32_t>& samples) {
  track.first = tracks.order.size();
  tracks.order.insert(tracks.order.end(), samples.begin(), samples.end());
  track.end = tracks.order.size();
  tracks.rows.push_back(std::move(track));
}

void add_side_tracks(Tracks& tracks, const Profile& profile) {
  for (const size_t metric : {kOldMetric, kNewMetric}) {
    std::vector<uint32_t> samples;
    for (size_t index = 0; index < profile.samples.size(); ++index) {
      if (profile.weights(index)[metric] != 0) samples.push_back(index);
    }
    add_track(tracks, {metric == kOldMetric ? "Old" : "New"}, samples);
  }
}

std::vector<ThreadId> threads_by_cost(const Profile& profile, const std::vector<std::vector<uint32_t>>& samples) {
  std::vector<ThreadId> threads;
  for (ThreadId id = 1; id < samples.size(); ++id) {
    if (!samples[id].empty()) threads.push_back(id);
  }
  const std::vector<TaskCost> by_thread = thread_costs(profile);
  const std::vector<TaskCost> by_process = process_costs(profile);
  std::ranges::sort(threads, {}, [&](ThreadId id) {
    const ProcessId process = profile.threads[id].process;
    // Time spent running tells more than time spent waiting, which is much the same for all.
    const auto rank = [](const TaskCost& task) { return task.waiting.weight - task.cost.weight; };
    return std::tuple(rank(by_process[process]), process, rank(by_thread[id]), id);
  });
  return threads;
}

void add_thread_tracks(Tracks& tracks, const Profile& profile) {
  std::vector<std::vector<uint32_t>> samples(profile.threads.size());
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    samples[profile.samples[index].thread].push_back(index);
  }
  const std::vector<ThreadId> threads = threads_by_cost(profile, samples);
  std::vector<size_t> thread_counts(profile.processes.size());
  for (const ThreadId id : threads) ++thread_counts[profile.threads[id].process];

  size_t process_row = 0;
  for (size_t index = 0; index < threads.size(); ++index) {
    const Thread& thread = profile.threads[threads[index]];
    const Process& process = profile.processes[thread.process];
    const size_t siblings = thread_counts[thread.process];
    const bool is_nested = siblings > 1 && siblings < threads.size();
    if (is_nested && (index == 0 || profile.threads[threads[index - 1]].process != thread.process)) {
      process_row = tracks.rows.size();
      add_track(tracks, {process_label(process), 1}, {});
    }
    const bool goes_by_process = siblings == 1 && (process.pid != 0 || thread.tid == 0);
    const std::string name =
        goes_by_process ? process_label(process) : task_label(thread.name, thread.tid, "No thread");
    add_track(tracks, {name, is_nested ? 2 : 1, thread.tid != 0}, samples[threads[index]]);
    if (is_nested) tracks.rows[process_row].end = tracks.order.size();
  }
  // The samples of no thread are only in the first row.
  tracks.order.insert(tracks.order.end(), samples[kNone].begin(), samples[kNone].end());
  if (threads.size() != 1) return;
  tracks.rows.erase(tracks.rows.begin());
  tracks.rows[0].level = 0;
}

}  // namespace

Tracks lay_out_tracks(const PageSubject& subject) {
  Tracks tracks = {.rows = {{"All"}}};
  (subject.is_comparison ? add_side_tracks : add_thread_tracks)(tracks, subject.profile);
  tracks.rows[0].end = tracks.order.size();
  return tracks;
}

}  // namespace dwell
