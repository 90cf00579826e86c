#pragma once

#include <optional>

#include "profile/profile.h"

namespace dwell {

// Gives each sample of a profile without stacks its callers, in proportion to the call edges. Self costs and the ids of
// functions and locations stay as they are. A profile that has stacks is left alone.
void estimate_stacks(Profile& profile);

// A profile that has stacks: the one given, or else a copy of it with estimated ones.
class WithStacks {
 public:
  explicit WithStacks(const Profile& profile);

  const Profile& get() const { return copy_ ? *copy_ : original_; }

 private:
  const Profile& original_;
  std::optional<Profile> copy_;
};

}  // namespace dwell
