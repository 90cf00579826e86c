#pragma once

#include <string>

#include "profile/profile.h"

namespace dwell {

// One screen that says where the cost went and what to run next, fitted to the terminal behind `fd`, if there is one.
void print_summary(const Profile& profile, const std::string& path, int fd);

}  // namespace dwell
