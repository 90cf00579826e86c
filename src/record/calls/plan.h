#pragma once

#include <string>
#include <vector>

#include "analysis/name_pattern.h"
#include "profile/types.h"

namespace dwell::calls {

struct FilePlan {
  std::string bytes;                   // For the agent; empty if there is nothing to count.
  std::vector<uint32_t> functions;     // The linked address of each callee, from `first_callee` on.
  std::vector<std::string> uncounted;  // The names of those that cannot be patched safely.
};

// How to count the functions of a module: all, or those whose names match `only`. Throws Error.
FilePlan plan_counting(const Module& module, const NamePattern* only, uint32_t first_callee);

// Whether --library NAME means the file at `path`: "z", "libz", "libz.so" and "libz.so.1" all mean /lib/libz.so.1.
bool names_library(std::string_view name, std::string_view path);

}  // namespace dwell::calls
