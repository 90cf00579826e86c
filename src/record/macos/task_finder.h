#pragma once

#include "record/macos/task.h"

namespace dwell {

// Gets task ports in both ways: from the inserted library, and by asking the kernel.
class TaskFinder final : public TargetFinder {
 public:
  // Returns the name to which the inserted library is to send, or nothing if the system refuses one.
  std::optional<std::string> open_mailbox();
  // Whether any thread has been found.
  bool has_found_any() const { return has_found_any_; }

  void follow(int pid) override;
  std::string name_of(int pid) const override;
  std::vector<FoundThread> new_threads() override;
  void end_round() override;
  std::function<void(const SessionContext&)> other_sampler(int pid) override;

 private:
  bool add(xnu::Right port);
  void follow_families();

  std::shared_ptr<SharedImages> shared_images_ = std::make_shared<SharedImages>();
  std::optional<xnu::Mailbox> mailbox_;
  std::map<uint32_t, std::shared_ptr<Task>> tasks_;  // By the name of their ports.
  std::vector<FoundThread> found_;
  std::map<int, int> followed_;  // How often in a row each process's port has been refused.
  int64_t next_search_ns_ = 0;
  bool has_found_any_ = false;
};

}  // namespace dwell
