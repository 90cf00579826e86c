#pragma once

// What the writers share.

#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// The indices of each thread's samples, in order of time.
std::vector<std::vector<uint32_t>> samples_by_thread(const Profile& profile);

// A name and a number: "worker (4711)".
std::string process_label(const Profile& profile, ProcessId process);
std::string thread_label(const Profile& profile, ThreadId thread);

// The command that was profiled, as it would be typed.
std::string command_label(const Profile& profile);

}  // namespace dwell
