#pragma once

#include <string>

namespace dwell {

// The path of one of dwell's own files, relative to the folder above its executable. Throws Error if it is missing.
std::string support_file(const std::string& relative);

}  // namespace dwell
