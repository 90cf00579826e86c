#pragma once

#include <map>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "profile/rewrite.h"

namespace dwell {

struct SymbolizeOptions {
  // --binary: stands in for the module with its build ID or its name, or else for the program.
  std::string binary;
  // Where the recorder holds a module's file, such as /proc/self/fd/7.
  std::map<ModuleId, std::string> open_paths;
};

// Names every location that has no function. Adds functions and locations to the profile, and notes about files that
// are missing, changed or damaged, which never make it throw. Stacks stay as they are, for replace_locations().
std::vector<Replacement> name_addresses(Profile& profile, const SymbolizeOptions& options);

}  // namespace dwell
