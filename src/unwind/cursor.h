#pragma once

#include <cstdint>
#include <cstring>

#include "unwind/memory.h"

namespace dwell::unwind {

// Reads untrusted tables without exceptions: after an overrun it yields zeros, and ok() is false.
class Cursor {
 public:
  explicit Cursor(const Bytes& bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool at_end() const { return rest_.size == 0; }
  uint64_t address() const { return rest_.address; }
  const Bytes& rest() const { return rest_; }

  void fail() {
    ok_ = false;
    rest_.size = 0;
  }

  Bytes take(uint64_t count) {
    if (count > rest_.size) {
      fail();
      return {};
    }
    const Bytes taken = {rest_.data, count, rest_.address};
    rest_ = {rest_.data + count, rest_.size - count, rest_.address + count};
    return taken;
  }

  template <typename T>
  T read() {
    T value = {};
    if (const Bytes taken = take(sizeof value); taken.size != 0) std::memcpy(&value, taken.data, sizeof value);
    return value;
  }

  uint64_t uleb() { return leb(false); }
  int64_t sleb() { return static_cast<int64_t>(leb(true)); }

  // A pointer in one of the DW_EH_PE encodings. An indirect one is not followed.
  uint64_t pointer(uint8_t encoding) {
    constexpr uint8_t kRelativeToItself = 0x10;
    const uint64_t base = (encoding & 0x70) == kRelativeToItself ? address() : 0;
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c:
        return base + read<uint64_t>();
      case 0x01:
        return base + uleb();
      case 0x02:
        return base + read<uint16_t>();
      case 0x03:
        return base + read<uint32_t>();
      case 0x09:
        return base + sleb();
      case 0x0a:
        return base + read<int16_t>();
      case 0x0b:
        return base + read<int32_t>();
      default:
        fail();
        return 0;
    }
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const auto byte = read<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if ((byte & 0x80) != 0) continue;
      const bool negative = is_signed && (byte & 0x40) != 0 && shift + 7 < 64;
      return negative ? value | ~uint64_t{0} << (shift + 7) : value;
    }
    fail();
    return 0;
  }

  Bytes rest_;
  bool ok_ = true;
};

}  // namespace dwell::unwind
