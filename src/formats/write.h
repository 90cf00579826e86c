#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/output.h"
#include "profile/profile.h"

namespace dwell {

struct WriteOptions {
  // Folded stacks start with a frame for the process and one for the thread. Other formats always keep threads apart.
  bool thread_frames = false;
};

// The names that write_profile() takes. "dwell" is the native file.
std::vector<std::string> writable_formats();

// The caller commits `out`. Throws Error.
void write_profile(const Profile& profile, std::string_view format, Output& out, const WriteOptions& options = {});

}  // namespace dwell
