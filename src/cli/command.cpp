#include "cli/command.h"

#include <cmath>
#include <cstdlib>

#include "base/error.h"

namespace dwell {

std::vector<std::string> Arguments::list(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return has(name) ? values_.at(name).back() : fallback;
}

std::optional<double> Arguments::number(const std::string& name, double least, double most) const {
  if (!has(name)) return std::nullopt;
  const std::string given = text(name);
  char* end = nullptr;
  const double value = std::strtod(given.c_str(), &end);
  if (given.empty() || *end != '\0' || std::isnan(value) || value < least || value > most) {
    throw UsageError(fmt::format("{} takes a number from {} to {}, not '{}'", name, least, most, given));
  }
  return value;
}

std::optional<long> Arguments::integer(const std::string& name, long least, long most) const {
  const std::optional<double> value = number(name, least, most);
  if (value && *value != std::floor(*value)) {
    throw UsageError(fmt::format("{} takes a whole number, not '{}'", name, text(name)));
  }
  return value;
}

}  // namespace dwell
