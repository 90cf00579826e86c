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

// Bytes from which whole words can be read with one comparison.
class Window {
 public:
  Window() = default;
  explicit Window(const Bytes& bytes)
      : data_(bytes.data), address_(bytes.address), word_starts_(bytes.size < 8 ? 0 : bytes.size - 7) {}

  bool read(uint64_t address, uint64_t& word) const {
    const uint64_t offset = address - address_;
    if (offset >= word_starts_) [[unlikely]]
      return false;
    std::memcpy(&word, data_ + offset, sizeof word);
    return true;
  }

 private:
  const uint8_t* data_ = nullptr;
  uint64_t address_ = 0;
  uint64_t word_starts_ = 0;
};

// The profiled program's memory, seen through a window that moves as needed.
class Memory {
 public:
  bool read(uint64_t address, uint64_t& word) {
    if (window_.read(address, word)) [[likely]]
      return true;
    window_ = Window(bytes_around(address));
    return window_.read(address, word);
  }

  // It lasts until the next read().
  Window window() const { return window_; }
  // Call this whenever the program may have run.
  void forget_window() { window_ = {}; }

 protected:
  ~Memory() = default;

  // Readable bytes that include the eight at `address`, or none. They must last until the next call.
  virtual Bytes bytes_around(uint64_t address) = 0;

 private:
  Window window_;
};

}  // namespace dwell::unwind
