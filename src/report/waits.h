#pragma once

#include <string>

#include "profile/profile.h"

namespace dwell {

// Each thread's latest stack, as a debugger would show it, with threads that stand at one place taken together.
std::string describe_waits(const Profile& profile);

}  // namespace dwell
