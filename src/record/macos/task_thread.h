#pragma once

#include "record/macos/task.h"

namespace dwell {

class TaskThread final : public TargetThread {
 public:
  TaskThread(std::shared_ptr<Task> task, std::shared_ptr<const Task::ThreadState> state)
      : task_(std::move(task)),
        state_(std::move(state)),
        id_(xnu::id_of(state_->port)),
        cpu_ns_(state_->status.cpu_ns) {}

  int64_t id() const override { return id_; }
  std::string name() override { return state_->status.name; }
  int64_t cpu_ns() const override { return cpu_ns_; }
  Sighting look(bool walk_if_waiting, const Walk& walk) override;

 private:
  bool walk_stack(const Walk& walk);

  std::shared_ptr<Task> task_;
  std::shared_ptr<const Task::ThreadState> state_;
  int64_t id_;
  int64_t cpu_ns_;
  bool was_waiting_ = false;
};

}  // namespace dwell
