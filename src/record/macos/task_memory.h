#pragma once

#include <array>
#include <optional>
#include <string>

#include "record/macos/xnu.h"
#include "unwind/memory.h"

namespace dwell {

class TaskMemory final : public unwind::Memory {
 public:
  explicit TaskMemory(const xnu::Right& task) : task_(task) {}

  const xnu::Right& task() const { return task_; }

  template <typename T>
  std::optional<T> value_at(uint64_t address) const {
    T value;
    return xnu::read_memory(task_, address, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }
  // As much of it as can be read, up to 4 KiB.
  std::string text_at(uint64_t address) const;

 private:
  static constexpr uint64_t kSmallestPage = 4096;

  unwind::Bytes bytes_around(uint64_t address) override;

  const xnu::Right& task_;
  std::array<uint8_t, 2 * kSmallestPage> window_bytes_;
};

}  // namespace dwell
