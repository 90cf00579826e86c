#pragma once

#include <string>

#include "profile/profile.h"
#include "report/screen.h"

namespace dwell {

// The profiled command as it would be typed, or "" if it is not known. Not yet printable().
std::string command_line(const Profile& profile);

// The command, or else the file's path. Not yet printable().
std::string profile_title(const Profile& profile, const std::string& path);

// What was measured and how finely: "2.31 s of CPU in 2.35 s, 2,304 samples at 998 Hz, 4 threads".
std::string describe_measurement(const Profile& profile);

// The first lines of every view: the command, the measurement and the caveats.
void print_heading(Screen& screen, const Profile& profile, const std::string& path);

void print_warning(Screen& screen, std::string_view sentence);
// Warnings, then the small losses, dimmed.
void print_caveats(Screen& screen, const Profile& profile);

}  // namespace dwell
