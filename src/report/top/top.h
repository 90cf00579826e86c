#pragma once

#include <functional>
#include <string>

#include "profile/profile.h"

namespace dwell {

struct TopSource {
  std::string title;
  // Samples for a moment. It runs on another thread, and throws Error once it can no longer.
  std::function<Profile()> sample;
  // Returns the file's name, or throws Error.
  std::function<std::string(const Profile&)> save;
};

// Runs the live view on the terminal until the user leaves it. Throws Error if there is no terminal.
void run_top(const TopSource& source);

}  // namespace dwell
