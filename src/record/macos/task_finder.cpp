#include "record/macos/task_finder.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/macos/sample_tool.h"

namespace dwell {

std::unique_ptr<TargetFinder> make_target_finder() { return std::make_unique<TaskFinder>(); }

std::optional<std::string> TaskFinder::open_mailbox() {
  std::string name = fmt::format("dwell.{}.{:x}", getpid(), std::random_device()());
  if (mailbox_.emplace(name.c_str())) return name;
  mailbox_.reset();
  return std::nullopt;
}

bool TaskFinder::add(xnu::Right port) {
  const uint32_t name = port.name();
  if (tasks_.contains(name)) return true;
  const int pid = port ? xnu::pid_of(port) : 0;
  // Nothing would resume dwell itself.
  if (pid <= 0 || pid == getpid() || xnu::is_translated(pid)) return false;
  auto task = std::make_shared<Task>(std::move(port), pid, shared_images_);
  if (!task->poll(found_)) return false;
  tasks_[name] = std::move(task);
  return has_found_any_ = true;
}

void TaskFinder::follow(int pid) {
  if (pid == getpid()) fail("process {} is dwell itself", pid);
  if (program_path_of(pid).empty()) fail("there is no process {}", pid);
  if (xnu::is_translated(pid)) fail("process {} runs under Rosetta, which hides its stacks", pid);
  if (!add(xnu::task_for(pid))) {
    fail("macOS refuses dwell the task port of process {}; {}", pid,
         geteuid() == 0 ? "it is protected even from root" : "run dwell with sudo, or start the program under dwell");
  }
  followed_[pid] = 0;
}

std::function<void(const SessionContext&)> TaskFinder::other_sampler(int pid) {
  if (pid <= 0 || pid == getpid() || kill(pid, 0) != 0) return nullptr;
  return [pid](const SessionContext& context) { attach_with_sample_tool(context, pid); };
}

std::string TaskFinder::name_of(int pid) const { return std::string(base_name(program_path_of(pid))); }

// Finds the children of followed processes, and the new task that an exec makes.
void TaskFinder::follow_families() {
  std::set<int> known;
  for (const auto& [name, task] : tasks_) known.insert(task->pid());
  std::map<int, int> before = std::exchange(followed_, {});
  std::vector<int> pids;
  pids.reserve(before.size());
  for (const auto& [pid, refusals] : before) pids.push_back(pid);
  while (!pids.empty()) {
    const int pid = pids.back();
    pids.pop_back();
    if (pid == getpid() || followed_.contains(pid) || kill(pid, 0) != 0) continue;
    // In the middle of an exec the refusal passes. Otherwise each one costs a line in the system's log.
    constexpr int kMostRefusals = 3;
    const bool is_known = known.contains(pid) || (before[pid] < kMostRefusals && add(xnu::task_for(pid)));
    followed_[pid] = is_known ? 0 : std::min(before[pid] + 1, kMostRefusals);
    std::array<int, 1024> children = {};
    const int count = xnu::list_children(pid, children.data(), children.size());
    pids.insert(pids.end(), children.begin(), children.begin() + count);
  }
}

std::vector<FoundThread> TaskFinder::new_threads() {
  constexpr int64_t kSearchInterval = 20 * kMillisecond;
  const size_t ended = std::erase_if(tasks_, [&](const auto& entry) { return !entry.second->poll(found_); });
  while (mailbox_) {
    xnu::Right port = mailbox_->receive();
    if (!port) break;
    add(std::move(port));
  }
  if (ended != 0 || now_ns() >= next_search_ns_) {
    follow_families();
    next_search_ns_ = now_ns() + kSearchInterval;
  }
  return std::exchange(found_, {});
}

void TaskFinder::end_round() {
  for (const auto& [name, task] : tasks_) task->release();
}

}  // namespace dwell
