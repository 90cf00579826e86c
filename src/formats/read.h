#pragma once

#include <string>

#include "profile/profile.h"

namespace dwell {

struct ReadOptions {
  std::string binary;  // The program, for a file that holds only addresses.
};

// Reads any supported format, known by its content and gzipped or not; "-" is standard input.
// The profile is validated, and every frame of it has a function. Throws Error.
Profile read_profile(const std::string& path, const ReadOptions& options = {});

}  // namespace dwell
