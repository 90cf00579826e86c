#pragma once

#include <set>

#include "record/linux/linux_process.h"
#include "record/linux/short_transfer.h"
#include "record/linux/thread_stop.h"

namespace dwell {

// The ids of the threads that are being watched, and of those that are stopped or about to be.
struct WatchedThreads {
  std::set<int> all;
  std::set<int> stopping;
};

// A thread that sleeps is read through /proc, and never knows. Only one that runs is stopped.
class LinuxThread final : public TargetThread {
 public:
  LinuxThread(std::shared_ptr<LinuxProcess> process, int tid, WatchedThreads& watched);
  ~LinuxThread() override;

  int64_t id() const override { return tid_; }
  std::string name() override;
  int64_t cpu_ns() const override { return activity_.cpu_ns; }
  int64_t busy_ns() const override { return activity_.cpu_ns + activity_.ready_ns; }
  Sighting look(bool walk_if_waiting, const Walk& walk) override;

 private:
  // While these stay the same, the thread has not run.
  struct Activity {
    int64_t cpu_ns = 0;
    int64_t ready_ns = 0;
    int64_t time_slices = 0;
    bool operator==(const Activity&) const = default;
  };

  std::optional<Activity> read_activity() const;
  Sighting look_while_asleep(const std::string& call, const Walk& walk);
  Sighting begin_stop(Sighting sighting, const Walk& walk);
  Sighting finish_stop(int64_t patience_ns, const Walk& walk);
  void resume();

  std::shared_ptr<LinuxProcess> process_;
  int tid_;
  WatchedThreads& watched_;
  Descriptor schedstat_;
  Descriptor syscall_;
  Activity activity_;
  bool is_seen_ = false;  // At `activity_`.
  std::unique_ptr<ThreadStop> stop_;
  Sighting stopped_while_ = Sighting::kRunning;
  std::unique_ptr<ShortTransfer> transfer_;
};

}  // namespace dwell
