#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace re2 {
class RE2;
}

namespace dwell {

// A regular expression that may match anywhere in a name. A name pasted whole, such as Ledger.(+|) or operator[], also
// matches itself, whatever it would mean as an expression.
class NamePattern {
 public:
  // `option` names it in messages.
  NamePattern(std::string option, std::string pattern);
  ~NamePattern();

  bool matches(std::string_view name) const;
  // Indexed by FunctionId. Throws Error if the pattern is neither an expression nor a function's name.
  std::vector<bool> matching_functions(const Profile& profile) const;
  // Throws Error if the pattern is not an expression.
  void check() const;

 private:
  std::string option_;
  std::string pattern_;
  std::unique_ptr<re2::RE2> expression_;
};

}  // namespace dwell
