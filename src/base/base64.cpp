#include "base/base64.h"

#include <algorithm>
#include <cstdint>

namespace dwell {

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  for (size_t in = 0, out = 0; in < bytes.size(); in += 3, out += 4) {
    const size_t count = std::min<size_t>(3, bytes.size() - in);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= static_cast<uint8_t>(bytes[in + i]) << (16 - 8 * i);
    for (size_t i = 0; i <= count; ++i) text[out + i] = kDigits[group >> (18 - 6 * i) & 63];
  }
  return text;
}

}  // namespace dwell
