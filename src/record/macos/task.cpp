#include "record/macos/task.h"

#include <utility>

#include "base/text.h"
#include "record/macos/task_thread.h"

namespace dwell {

std::string program_path_of(int pid) {
  xnu::Path path = {};
  return xnu::program_path(pid, path) ? path.text : "";
}

Task::Task(xnu::Right port, int pid, std::shared_ptr<SharedImages> shared)
    : port_(std::move(port)), pid_(pid), name_(base_name(program_path_of(pid))), images_(memory_, std::move(shared)) {}

unwind::Target Task::unwind_target() {
  return {unwind::kHost.cpu == unwind::Cpu::kX86_64 ? unwind::kX86_64 : unwind::kAppleArm64, images_, memory_};
}

Location Task::locate(uint64_t address, Collector& collector) {
  if (LoadedImage* image = images_.image_at(address)) return image->locate(address, memory_, collector);
  return {.module = collector.jit_module(pid_), .address = address};
}

ProcessPaths Task::paths() const {
  xnu::Path folder = {};
  return {program_path_of(pid_), xnu::working_folder(pid_, folder) ? folder.text : ""};
}

bool Task::poll(std::vector<FoundThread>& found) {
  auto before = std::exchange(threads_, {});
  const xnu::Block list = xnu::list_threads(port_);
  for (const uint32_t name :
       std::span(reinterpret_cast<const uint32_t*>(list.data()), list.size() / sizeof(uint32_t))) {
    xnu::Right port(name);
    xnu::ThreadStatus status = {};
    if (!port || !xnu::read_status(port, status)) continue;
    // A name means the same thread for as long as a reference to it is kept.
    if (auto known = before.extract(name)) {
      known.mapped()->status = status;
      threads_.insert(std::move(known));
    } else {
      threads_[name] = std::make_shared<ThreadState>(ThreadState{std::move(port), status});
      found.push_back({shared_from_this(), std::make_unique<TaskThread>(shared_from_this(), threads_[name])});
    }
  }
  for (const auto& [name, thread] : before) thread->is_alive = false;
  return list.size() != 0;
}

bool Task::hold() {
  if (!suspension_ && suspension_.emplace(port_)) images_.refresh();
  return static_cast<bool>(*suspension_);
}

}  // namespace dwell
