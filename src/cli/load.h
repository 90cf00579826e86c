#pragma once

// What the commands that read profiles share.

#include <string>
#include <vector>

#include "cli/command.h"
#include "profile/profile.h"

namespace dwell {

std::vector<Option> filter_options();
// `options`, then the filters.
std::vector<Option> with_filter_options(std::vector<Option> options);

// The `count` newest *.dwell files in the current folder, the oldest first. Throws Error if there are too few.
std::vector<std::string> newest_profiles(size_t count);

// The FILE argument, or else the newest profile.
std::string profile_path(const Arguments& arguments);

// Reads a profile in any format, and applies the filters.
Profile load_profile(const std::string& path, const Arguments& arguments);

// Writes the profile's notes and losses to standard error, for output that has no place for them.
void warn_of_caveats(const Profile& profile, const std::string& path);

}  // namespace dwell
