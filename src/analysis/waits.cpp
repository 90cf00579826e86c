#include "analysis/waits.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/tasks.h"

namespace dwell {
namespace {

constexpr double kIdleShare = 0.99;
constexpr size_t kLongestWaitPath = 64;

struct WaitSamples {
  Wait wait;
  std::set<ThreadId> threads;
  std::set<StackId> stacks;
};

void find_common_path(const Profile& profile, const std::set<StackId>& stacks, Wait& wait) {
  std::vector<StackId> nodes(stacks.begin(), stacks.end());
  while (wait.path.size() < kLongestWaitPath) {
    const FunctionId function = profile.function_of(nodes.front());
    if (std::ranges::any_of(nodes, [&](StackId node) { return profile.function_of(node) != function; })) break;
    wait.reaches_root = function == kNone;
    if (wait.reaches_root) break;
    wait.path.push_back(function);
    for (StackId& node : nodes) node = profile.stacks()[node].parent;
  }
  wait.path.erase(std::unique(wait.path.begin(), wait.path.end()), wait.path.end());
  std::ranges::reverse(wait.path);
}

}  // namespace

std::vector<Wait> waits(const Profile& profile, const std::vector<FunctionKind>& kinds) {
  const std::vector<StackId> own_frames = innermost_own_frames(profile, kinds);
  const std::vector<bool> is_main = main_threads(profile);
  std::map<std::tuple<bool, FunctionId, FunctionId, uint32_t, FunctionId>, WaitSamples> groups;
  for_each_cost(profile, {}, [&](const Sample& sample, const Cost& cost) {
    if (!sample.waiting) return;
    const StackId own = own_frames[sample.stack];
    const Location& place = profile.location_of(own);
    // The user's innermost function is often a wrapper that several callers share.
    const FunctionId caller = profile.function_of(own_frames[profile.stacks()[own].parent]);
    WaitSamples& group =
        groups[{is_main[sample.thread], profile.function_of(sample.stack), place.function, place.line, caller}];
    group.wait.place = place;
    group.wait.is_main = is_main[sample.thread];
    group.wait.cost += cost;
    group.threads.insert(sample.thread);
    group.stacks.insert(sample.stack);
  });

  const std::vector<TaskCost> threads = thread_costs(profile);
  std::vector<Wait> found;
  for (auto& [key, group] : groups) {
    Wait& wait = found.emplace_back(std::move(group.wait));
    wait.threads.assign(group.threads.begin(), group.threads.end());
    for (const ThreadId thread : wait.threads) wait.lifetime += threads[thread].cost;
    find_common_path(profile, group.stacks, wait);
  }
  std::ranges::stable_sort(found, std::greater(), [](const Wait& wait) {
    const bool is_idle = !wait.is_main && share(wait.cost, wait.lifetime) > kIdleShare;
    return std::tuple(wait.is_main, !is_idle, wait.cost.weight / wait.threads.size());
  });
  return found;
}

}  // namespace dwell
