#pragma once

#include "profile/profile.h"

namespace dwell {

// Throws Error unless every id is in range, parents precede children, and each metric's weights are not negative and
// have a sum that fits. Code that has a validated profile indexes and adds without checking.
void validate(const Profile& profile);

}  // namespace dwell
