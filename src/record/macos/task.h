#pragma once

#include "record/macos/image_list.h"
#include "record/outside/target.h"

namespace dwell {

// A process, from its start or its last exec.
class Task final : public TargetProcess, public std::enable_shared_from_this<Task> {
 public:
  // What the latest poll found of a thread.
  struct ThreadState {
    xnu::Right port;
    xnu::ThreadStatus status = {};
    bool is_alive = true;
  };

  Task(xnu::Right port, int pid, std::shared_ptr<SharedImages> shared);

  int pid() const override { return pid_; }
  const std::string& name() const override { return name_; }
  unwind::Target unwind_target() override;
  Location locate(uint64_t address, Collector& collector) override;
  std::optional<unwind::OCamlSymbols> bytecode_runtime() const override { return images_.bytecode_runtime(); }
  ProcessPaths paths() const override;

  // Reads the state of every thread, which a suspension would hide, and adds the new ones to `found`.
  // False if the task has ended.
  bool poll(std::vector<FoundThread>& found);
  // Keeps all threads still until release(). False if it cannot.
  bool hold();
  void release() { suspension_.reset(); }

 private:
  xnu::Right port_;
  int pid_;
  std::string name_;
  TaskMemory memory_{port_};
  ImageList images_;
  std::map<uint32_t, std::shared_ptr<ThreadState>> threads_;  // By the name of their ports.
  std::optional<xnu::Suspension> suspension_;
};

// Empty if there is no such process.
std::string program_path_of(int pid);

}  // namespace dwell
