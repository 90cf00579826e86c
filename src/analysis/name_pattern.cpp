#include "analysis/name_pattern.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace dwell {

NamePattern::NamePattern(std::string option, std::string pattern)
    : option_(std::move(option)),
      pattern_(std::move(pattern)),
      expression_(std::make_unique<RE2>(pattern_, RE2::Quiet)) {}

NamePattern::~NamePattern() = default;

bool NamePattern::matches(std::string_view name) const {
  return name == pattern_ || RE2::PartialMatch({name.data(), name.size()}, *expression_);
}

void NamePattern::check() const {
  if (!expression_->ok()) fail("{} takes a regular expression, not '{}': {}", option_, pattern_, expression_->error());
}

std::vector<bool> NamePattern::matching_functions(const Profile& profile) const {
  // As an expression, "[kernel]" would match nearly every name.
  const bool is_a_name = std::ranges::count(profile.functions(), pattern_, &Function::name) != 0;
  const bool is_a_label = is_a_name && pattern_.starts_with('[');
  if (!is_a_name) check();
  std::vector<bool> matching(profile.functions().size());
  for (FunctionId function = 1; function < matching.size(); ++function) {
    const std::string& name = profile.functions()[function].name;
    matching[function] = is_a_label ? name == pattern_ : matches(name);
  }
  return matching;
}

}  // namespace dwell
