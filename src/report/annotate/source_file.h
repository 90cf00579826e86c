#pragma once

// Finds and reads the source files that a profile names.

#include <set>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

struct SourceFile {
  FileId id = kNone;
  std::string path;                // Where it was found, or else as the profile has it.
  std::vector<std::string> lines;  // Without their ends.
  std::string problem;             // A sentence, if it is missing, unreadable or not what was built.
};

// The file of `place`, whose line should be the last that is wanted. Looks in each of `folders` for the longest end of
// its path, and then where the path says. Never throws.
SourceFile load_source(const Profile& profile, const Location& place, const std::vector<std::string>& folders);

// Throws Error for one that is no folder.
void check_source_folders(const std::vector<std::string>& folders);

// The lines to show of a function, in order: its definition, the `sampled` ones, and what lies around and between.
std::set<uint32_t> excerpt(const SourceFile& source, const Function& function, std::set<uint32_t> sampled);

}  // namespace dwell
