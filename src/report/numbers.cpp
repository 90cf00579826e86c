#include "report/numbers.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace dwell {
namespace {

std::string with_separators(std::string digits) {
  for (size_t end = digits.size(); end > 3;) digits.insert(end -= 3, 1, ',');
  return digits;
}

std::string three_digits(double value) {
  if (value >= 99.95) return with_separators(fmt::format("{:.0f}", value));
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : 1);
}

template <size_t Count>
std::string in_steps(double amount, double step, const std::array<std::string_view, Count>& units) {
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < Count; ++unit) amount /= step;
  const bool is_whole = unit == 0 && amount == std::floor(amount);
  return fmt::format("{} {}", is_whole ? format_count(amount) : three_digits(amount), units[unit]);
}

}  // namespace

std::string format_count(uint64_t count) { return with_separators(std::to_string(count)); }

std::string format_counted(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", format_count(count), plural);
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_amount(double amount, Unit unit) {
  if (amount < 0) return "-" + format_amount(-amount, unit);
  if (amount == 0) return "0";
  if (unit == Unit::kNanoseconds) return in_steps<4>(amount, 1000, {"ns", "µs", "ms", "s"});
  if (unit == Unit::kBytes) return in_steps<6>(amount, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB"});
  return amount == std::floor(amount) ? with_separators(fmt::format("{:.0f}", amount)) : three_digits(amount);
}

std::string format_share(double fraction) {
  if (fraction > 0 && fraction < 0.0005) return "<0.1%";
  if (fraction < 1 && fraction > 0.999) return "99.9%";
  return fmt::format("{:.1f}%", 100 * fraction);
}

std::string format_margin(double fraction) {
  if (fraction == 0) return "";
  return fmt::format("±{:.{}f}", std::fmax(100 * fraction, 0.1), fraction < 0.0995 ? 1 : 0);
}

std::string_view unit_name(Unit unit) {
  constexpr std::array<std::string_view, 3> kNames = {"nanoseconds", "bytes", "count"};
  return kNames[static_cast<size_t>(unit)];
}

}  // namespace dwell
