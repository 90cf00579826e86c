#include <fcntl.h>
#include <sys/ptrace.h>

#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/linux/linux_thread.h"
#include "record/linux/proc.h"
#include "record/linux/prompt_wakeups.h"

namespace dwell {
namespace {

// Throws an Error that names the cause and the fix. It does not disturb the process.
void check_access(int pid) {
  const std::string status = read_proc(pid, "status");
  if (status.empty() || (!is_alive(pid) && threads_of(pid).size() < 2)) fail("there is no process {}", pid);
  const auto refuse = [&](const std::string& why) { fail("cannot sample process {}: {}", pid, why); };
  if (pid == getpid()) refuse("it is this dwell");
  if (const uint64_t process = status_field(status, "Tgid").value_or(pid); process != static_cast<uint64_t>(pid)) {
    refuse(fmt::format("it is a thread; its process is {}", process));
  }
  if (const uint64_t tracer = status_field(status, "TracerPid").value_or(0); tracer != 0) {
    refuse(fmt::format("process {} is already tracing it; detach that debugger or tracer first", tracer));
  }
  if (ptrace(PTRACE_SEIZE, 0, nullptr, nullptr) != 0 && errno != ESRCH) {
    refuse("ptrace is forbidden here; start the container with --cap-add=SYS_PTRACE");
  }
  if (!reread(open_proc(pid, "syscall")).empty()) {
    if (reread(open_proc(pid, "schedstat")).empty()) refuse("this kernel was built without CONFIG_SCHED_INFO");
    return;
  }
  if (const uint64_t user = status_field(status, "Uid").value_or(0); user != geteuid()) {
    refuse(fmt::format("it belongs to user {}; run dwell as that user, or with sudo", user));
  }
  const std::string scope = reread(Descriptor(open("/proc/sys/kernel/yama/ptrace_scope", O_RDONLY | O_CLOEXEC)));
  if (!scope.empty() && scope[0] != '0') {
    refuse(fmt::format("kernel.yama.ptrace_scope is {}; use sudo, or start the program with 'dwell -- CMD'", scope[0]));
  }
  refuse("it has raised its privileges or made itself undumpable; run dwell with sudo");
}

// Finds new threads and children without tracing: the kernel hands out ids in order, and shows the latest.
class LinuxFinder final : public TargetFinder {
 public:
  void follow(int pid) override {
    if (processes_.contains(pid)) return;
    check_access(pid);
    add_family(pid);
  }

  std::string name_of(int pid) const override { return processes_.at(pid)->name(); }
  bool is_stopping(int pid) const override { return watched_.stopping.contains(pid); }

  std::vector<FoundThread> new_threads() override {
    constexpr int kMostNewIds = 500;
    const int newest = newest_id();
    const int previous = std::exchange(newest_id_, newest);
    if (newest < previous || newest - previous > kMostNewIds || now_ns() - listed_ns_ > kSecond / 2) {
      list_everything();
    } else {
      for (int id = previous + 1; id <= newest; ++id) unseen_[id] = kTriesToSee;
    }
    // An id is handed out a little before its thread appears.
    for (const auto& [id, tries] : std::exchange(unseen_, {})) {
      if (!examine(id) && tries > 1) unseen_[id] = tries - 1;
    }
    return std::exchange(found_, {});
  }

 private:
  static constexpr int kTriesToSee = 3;

  int newest_id() const {
    const std::string text = reread(load_average_);
    return std::atoi(text.c_str() + text.rfind(' ') + 1);
  }

  // False if there is no such id.
  bool examine(int id) {
    const std::string status = read_proc(id, "status");
    const auto process = processes_.find(status_field(status, "Tgid").value_or(0));
    if (process != processes_.end()) {
      add_thread(process->second, id);
    } else if (processes_.contains(status_field(status, "PPid").value_or(0))) {
      add_family(status_field(status, "Tgid").value_or(id));
    }
    return !status.empty();
  }

  void add_thread(const std::shared_ptr<LinuxProcess>& process, int tid) {
    if (!watched_.all.contains(tid)) found_.push_back({process, std::make_unique<LinuxThread>(process, tid, watched_)});
  }

  void add_family(int root) {
    for (std::vector<int> waiting = {root}; !waiting.empty();) {
      const int pid = waiting.back();
      waiting.pop_back();
      if (pid == getpid()) continue;
      std::shared_ptr<LinuxProcess>& process = processes_[pid];
      if (!process) process = std::make_shared<LinuxProcess>(pid);
      for (const int tid : threads_of(pid)) {
        add_thread(process, tid);
        std::istringstream children(read_proc(pid, fmt::format("task/{}/children", tid)));
        for (int child = 0; children >> child;) {
          if (!processes_.contains(child)) waiting.push_back(child);
        }
      }
    }
  }

  void list_everything() {
    listed_ns_ = now_ns();
    std::erase_if(processes_, [](const auto& entry) { return entry.second.use_count() == 1; });
    for (const auto& [pid, process] : std::map(processes_)) add_family(pid);
  }

  ManyDescriptors many_descriptors_;
  PromptWakeups prompt_wakeups_;
  Descriptor load_average_{open("/proc/loadavg", O_RDONLY | O_CLOEXEC)};
  int newest_id_ = newest_id();
  int64_t listed_ns_ = now_ns();
  std::map<int, int> unseen_;
  WatchedThreads watched_;
  std::map<int, std::shared_ptr<LinuxProcess>> processes_;
  std::vector<FoundThread> found_;
};

}  // namespace

std::unique_ptr<TargetFinder> make_target_finder() { return std::make_unique<LinuxFinder>(); }

}  // namespace dwell
