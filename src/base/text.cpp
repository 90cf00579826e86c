#include "base/text.h"

// Clang and GCC mangle one of fmt 9's templates differently, so it must come from the header, not the library.
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <cstdint>
#include <iterator>

namespace dwell {
namespace {

void append_escaped(std::string& out, uint8_t byte) { fmt::format_to(std::back_inserter(out), "\\x{:02x}", byte); }

}  // namespace

std::string valid_utf8(std::string text) {
  if (simdjson::validate_utf8(text)) return text;
  std::string escaped;
  for (const char byte : text) {
    if (static_cast<uint8_t>(byte) < 0x80) {
      escaped += byte;
    } else {
      append_escaped(escaped, byte);
    }
  }
  return escaped;
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(std::string(text));
  std::string out;
  out.reserve(valid.size());
  for (size_t i = 0; i < valid.size(); ++i) {
    const auto byte = static_cast<uint8_t>(valid[i]);
    // U+0080 to U+009F are controls too, and some terminals obey them.
    const bool c1_control = byte == 0xc2 && static_cast<uint8_t>(valid[i + 1]) < 0xa0;
    if (c1_control) {
      append_escaped(out, valid[++i]);
    } else if (byte < 0x20 || byte == 0x7f) {
      append_escaped(out, byte);
    } else {
      out += valid[i];
    }
  }
  return out;
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const char byte : bytes) fmt::format_to(std::back_inserter(hex), "{:02x}", static_cast<uint8_t>(byte));
  return hex;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+./:=@,%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace dwell
