#include "formats/scan.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ranges>

namespace dwell {
namespace {

// Commas, apostrophes, underscores, and the spaces that do not break a line.
constexpr std::array<std::string_view, 6> kGroupSeparators = {",", "'", "_", "\u2019", "\u00a0", "\u202f"};

std::optional<uint64_t> parse_digits(std::string_view text, int base) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<uint64_t> parse_grouped(std::string_view text) {
  const size_t lead = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (lead == 0 || lead > 3 || text.front() == '0') return std::nullopt;
  std::string digits(text.substr(0, lead));
  text.remove_prefix(lead);
  while (!text.empty()) {
    const auto consumes = [&](std::string_view separator) { return consume(text, separator); };
    if (!std::ranges::any_of(kGroupSeparators, consumes) || text.size() < 3) return std::nullopt;
    digits += text.substr(0, 3);
    text.remove_prefix(3);
  }
  return parse_digits(digits, 10);
}

}  // namespace

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + separator.size()));
  return taken;
}

std::string_view take_word(std::string_view& text) {
  text = trim_start(text);
  const std::string_view word = text.substr(0, std::ranges::find_if(text, is_space) - text.begin());
  text = trim_start(text.substr(word.size()));
  return word;
}

std::string_view take_last_word(std::string_view& text) {
  text = trim_end(text);
  const size_t start = std::find_if(text.rbegin(), text.rend(), is_space).base() - text.begin();
  const std::string_view word = text.substr(start);
  text = trim_end(text.substr(0, start));
  return word;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain(take_until(text, "\u00a0"));
  while (!text.empty()) plain.append(" ").append(take_until(text, "\u00a0"));
  return plain;
}

std::string_view first_line(std::string_view text) { return trim_end(take_until(text, "\n")); }

std::optional<uint64_t> parse_count(std::string_view text) {
  const std::optional<uint64_t> plain = parse_digits(text, 10);
  return plain ? plain : parse_grouped(text);
}

std::optional<uint64_t> parse_hex(std::string_view text) {
  consume(text, "0x");
  return parse_digits(text, 16);
}

std::optional<int64_t> parse_decimal(std::string_view text, int64_t scale) {
  const std::optional<uint64_t> whole = parse_count(take_until(text, "."));
  int64_t value = 0;
  if (!whole || !std::ranges::all_of(text, is_digit) || __builtin_mul_overflow(*whole, scale, &value)) {
    return std::nullopt;
  }
  double fraction = 0;
  for (const char digit : std::views::reverse(text)) fraction = (fraction + (digit - '0')) / 10;
  if (__builtin_add_overflow(value, std::llround(fraction * scale), &value)) return std::nullopt;
  return value;
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLength = 60;
  text = trim(text);
  if (text.size() <= kLength) return '"' + std::string(text) + '"';
  size_t end = kLength;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Not inside a UTF-8 character.
  return '"' + std::string(text.substr(0, end)) + "...\"";
}

}  // namespace dwell
