#include "analysis/tasks.h"

#include <tsl/robin_map.h>

#include "analysis/grouping.h"

namespace dwell {
namespace {

template <typename TaskOf>
std::vector<TaskCost> task_costs(const Profile& profile, size_t count, TaskOf task_of) {
  std::vector<TaskCost> costs(count);
  std::vector<int64_t> hottest_weights(count);
  tsl::robin_map<uint64_t, int64_t> self_weights;
  for_each_cost(profile, {}, [&](const Sample& sample, const Cost& cost) {
    const uint32_t task = task_of(sample);
    costs[task].cost += cost;
    if (sample.waiting) costs[task].waiting += cost;
    const FunctionId function = profile.function_of(sample.stack);
    const int64_t weight = self_weights[pair_key(task, function)] += cost.weight;
    if (weight <= hottest_weights[task]) return;
    hottest_weights[task] = weight;
    costs[task].hottest = function;
  });
  return costs;
}

}  // namespace

std::vector<TaskCost> thread_costs(const Profile& profile) {
  return task_costs(profile, profile.threads.size(), [](const Sample& sample) { return sample.thread; });
}

std::vector<TaskCost> process_costs(const Profile& profile) {
  return task_costs(profile, profile.processes.size(),
                    [&](const Sample& sample) { return profile.threads[sample.thread].process; });
}

std::vector<Cost> region_costs(const Profile& profile) {
  std::vector<Cost> costs(profile.regions.size());
  for_each_cost(profile, {}, [&](const Sample& sample, const Cost& cost) { costs[sample.region] += cost; });
  for (RegionId region = costs.size() - 1; region != kNone; --region) {
    costs[profile.regions[region].parent] += costs[region];
  }
  return costs;
}

std::vector<bool> main_threads(const Profile& profile) {
  // On Linux its id is the process's. Elsewhere it comes first.
  std::vector<ThreadId> main_of(profile.processes.size());
  std::vector<bool> is_main(profile.threads.size());
  for (ThreadId id = 0; id < profile.threads.size(); ++id) {
    const Thread& thread = profile.threads[id];
    is_main[id] = !is_known(thread);
    if (!is_known(thread)) continue;
    if (main_of[thread.process] == kNone || (thread.tid != 0 && thread.tid == profile.processes[thread.process].pid)) {
      main_of[thread.process] = id;
    }
  }

  for (const ThreadId thread : main_of) is_main[thread] = true;
  return is_main;
}

}  // namespace dwell
