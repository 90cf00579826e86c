#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace dwell {

// A cursor over untrusted bytes. Reading past the end throws Error.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  bool at_end() const { return remaining() == 0; }

  void seek(uint64_t position) {
    if (position > bytes_.size()) fail("offset {} is past the end of the data ({} bytes)", position, bytes_.size());
    position_ = position;
  }

  std::string_view bytes(uint64_t count) {
    if (count > remaining()) fail("{} bytes are needed at offset {}, and {} remain", count, position_, remaining());
    const std::string_view taken = bytes_.substr(position_, count);
    position_ += count;
    return taken;
  }

  // Little-endian, as every supported machine is.
  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
    return value;
  }

  template <typename T>
  T read_big_endian() {
    auto raw = read<std::array<char, sizeof(T)>>();
    std::reverse(raw.begin(), raw.end());
    return std::bit_cast<T>(raw);
  }

  // The text up to the next NUL, which is consumed.
  std::string_view c_string() {
    const size_t end = bytes_.find('\0', position_);
    if (end == std::string_view::npos) fail("the string at offset {} has no end", position_);
    const std::string_view text = bytes(end - position_);
    ++position_;
    return text;
  }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
};

}  // namespace dwell
