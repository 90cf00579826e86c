#pragma once

#include <array>
#include <span>

#include "unwind/memory.h"

namespace dwell {

// Another process's memory, a few pages at a time.
class RemoteMemory final : public unwind::Memory {
 public:
  // Any of its threads will do, but the first may have ended.
  void read_through(int tid) { tid_ = tid; }
  int tid() const { return tid_; }
  // Returns how many bytes it could.
  size_t copy(uint64_t address, std::span<uint8_t> destination) const;

 private:
  unwind::Bytes bytes_around(uint64_t address) override;

  int tid_ = 0;
  uint64_t window_end_ = 0;
  size_t window_size_ = 0;
  std::array<uint8_t, 1 << 17> buffer_;
};

}  // namespace dwell
