#pragma once

#include <cstdint>
#include <cstring>

namespace dwell::unwind {

// Bytes that the unwinder can read, and the address at which the profiled program sees them.
struct Bytes {
  const uint8_t* data = nullptr;
  uint64_t size = 0;
  uint64_t address = 0;

  bool contains(uint64_t start, uint64_t count = 1) const { return start - address < size && count <= end() - start; }
  uint64_t end() const { return address + size; }
  const uint8_t* at(uint64_t target) const { return data + (target - address); }
  // Empty unless `start` is inside.
  Bytes from(uint64_t start) const { return contains(start) ? Bytes{at(start), end() - start, start} : Bytes{}; }
};

// The profiled program's memory, seen through a window, so that most reads are one comparison and a load.
class Memory {
 public:
  bool read(uint64_t address, uint64_t& word) {
    if (address - window_.address >= word_starts_ && !move_window(address)) [[unlikely]]
      return false;
    std::memcpy(&word, window_.at(address), sizeof word);
    return true;
  }

  // Call this whenever the program may have run.
  void forget_window() { word_starts_ = 0; }

 protected:
  ~Memory() = default;

  // Readable bytes that include the eight at `address`, or none. They must last until the next call.
  virtual Bytes bytes_around(uint64_t address) = 0;

 private:
  bool move_window(uint64_t address) {
    window_ = bytes_around(address);
    const bool readable = window_.contains(address, sizeof(uint64_t));
    word_starts_ = readable ? window_.size - (sizeof(uint64_t) - 1) : 0;
    return readable;
  }

  Bytes window_;
  uint64_t word_starts_ = 0;
};

}  // namespace dwell::unwind
