#pragma once

#include <string_view>
#include <vector>

#include "formats/native/schema.h"

namespace dwell::native {

// A native file's rows as they are stored: the ids in them are the file's own, and have not been checked.
struct Tables {
  std::vector<Recording> recording{1};
  std::vector<Metric> metrics;
  std::vector<File> files{1};
  std::vector<Module> modules{1};
  std::vector<Function> functions{1};
  std::vector<Location> locations{1};
  std::vector<StackNode> stacks{1};
  std::vector<Process> processes{1};
  std::vector<Thread> threads{1};
  std::vector<Region> regions{1};
  std::vector<Sample> samples;
  std::vector<int64_t> weights;  // A row for each sample, a column for each metric.
  std::vector<CallEdge> edges;
  std::vector<Replacement> replacements;
  size_t shown_metric = 0;
  bool has_ended = false;
};

void decode_chunk(std::string_view message, Tables& tables);

}  // namespace dwell::native
