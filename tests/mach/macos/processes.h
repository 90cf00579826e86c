#pragma once

#include <string>
#include <vector>

namespace fake {

// These two are empty for what is not there.
std::string setting(const char* variable);
std::string proc_text(const std::string& path);

std::vector<int> tids_of(int pid);
int parent_of(int pid);

}  // namespace fake
