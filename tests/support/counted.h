#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "profile/types.h"
#include "support/sandbox.h"

namespace dwell::test {

using Counts = std::map<std::string, int64_t>;

// What `dwell report --json` says of a profile with exact counts.
struct Counted {
  int64_t total = 0;
  int64_t samples = 0;
  int64_t complete_samples = 0;
  // These are by "function" and by "caller>callee".
  Counts calls;
  Counts totals;
  Counts self;
  Counts metrics;
  std::map<std::string, Region> regions;  // By "outer/inner".
  std::string notes;
};

// Of the newest profile.
Counted read_counted(const Sandbox& sandbox, const std::string& options = "");

// From lines of a name, a space and a number.
Counts parse_counts(const std::string& text);

}  // namespace dwell::test
