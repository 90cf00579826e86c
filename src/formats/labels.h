#pragma once

// What the writers share.

#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Numbers ids from 0 in the order that they are asked for, so that a file holds only what it uses.
class UsedIds {
 public:
  explicit UsedIds(size_t id_count) : numbers_(id_count, kUnnumbered) {}

  uint32_t number(uint32_t id) {
    if (numbers_[id] == kUnnumbered) {
      numbers_[id] = ids_.size();
      ids_.push_back(id);
    }
    return numbers_[id];
  }

  const std::vector<uint32_t>& ids() const { return ids_; }

 private:
  static constexpr uint32_t kUnnumbered = UINT32_MAX;
  std::vector<uint32_t> numbers_;
  std::vector<uint32_t> ids_;
};

// The indices of each thread's samples, in order of time.
std::vector<std::vector<uint32_t>> samples_by_thread(const Profile& profile);

// A name and a number: "worker (4711)".
std::string process_label(const Profile& profile, ProcessId process);
std::string thread_label(const Profile& profile, ThreadId thread);

// The command that was profiled, as it would be typed.
std::string command_label(const Profile& profile);

}  // namespace dwell
