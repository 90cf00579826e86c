#pragma once

#include <string>
#include <vector>

#include "profile/profile.h"
#include "report/screen.h"

namespace dwell {

struct AnnotateOptions {
  std::string function;  // As find_function() takes it.
  bool with_instructions = false;
  std::vector<std::string> source_folders;
  std::string binary;  // --binary
};

// Prints one function's source, or its instructions between their source lines, with the cost of each. Throws Error.
void annotate(const Profile& profile, const AnnotateOptions& options, Screen& screen);

}  // namespace dwell
