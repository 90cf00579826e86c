#pragma once

#include <cstring>
#include <string_view>

namespace dwell {

// As string_view::find, but many times faster on a large file.
inline size_t find_text(std::string_view bytes, std::string_view text, size_t from = 0) {
  const void* found =
      from >= bytes.size() ? nullptr : memmem(bytes.data() + from, bytes.size() - from, text.data(), text.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - bytes.data();
}

inline bool holds_text(std::string_view bytes, std::string_view text) {
  return find_text(bytes, text) != std::string_view::npos;
}

}  // namespace dwell
