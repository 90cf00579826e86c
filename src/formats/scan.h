#pragma once

// Taking lines of text apart.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dwell {

inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view trim_start(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  return text;
}

inline std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

inline std::string_view trim(std::string_view text) { return trim_start(trim_end(text)); }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// These remove the prefix or suffix, and say whether it was there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool consume_end(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// These remove what they return, and the separator or white space that follows it. Without one they take everything.
std::string_view take_until(std::string_view& text, std::string_view separator);
std::string_view take_word(std::string_view& text);
std::string_view take_last_word(std::string_view& text);

// Text that has been through a web page or a mail has no-break spaces for its indentation.
std::string with_plain_spaces(std::string_view text);

std::string_view first_line(std::string_view text);

// Digits, which may be in groups of three: "1,234,567".
std::optional<uint64_t> parse_count(std::string_view text);
// With or without "0x".
std::optional<uint64_t> parse_hex(std::string_view text);
// A number like "1,234.5", times `scale` and rounded.
std::optional<int64_t> parse_decimal(std::string_view text, int64_t scale);

// The start of `text` in quotes, for a message.
std::string excerpt(std::string_view text);

}  // namespace dwell
