#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/types.h"

namespace dwell {

// The one model: every reader yields a Profile, and every report starts from one.
// The add_ functions that return an id intern: equal values get one id, and their text is made valid UTF-8.
class Profile {
 public:
  Profile();
  Profile(Profile&&) noexcept;
  Profile& operator=(Profile&&) noexcept;
  ~Profile();

  FileId add_file(std::string_view path);
  ModuleId add_module(Module module);
  FunctionId add_function(Function function);
  LocationId add_location(const Location& location);
  StackId add_frame(StackId parent, LocationId location);
  // A location that has a name and nothing else.
  LocationId add_named_location(std::string_view name);
  // The parent for the outermost known frame of an incomplete stack.
  StackId incomplete_root();

  const std::vector<std::string>& files() const { return files_; }
  const std::vector<Module>& modules() const { return modules_; }
  const std::vector<Function>& functions() const { return functions_; }
  const std::vector<Location>& locations() const { return locations_; }
  const std::vector<StackNode>& stacks() const { return stacks_; }

  // Of the innermost frame.
  const Location& location_of(StackId stack) const { return locations_[stacks_[stack].location]; }
  FunctionId function_of(StackId stack) const { return location_of(stack).function; }

  // Needs one weight for each metric.
  void add_sample(const Sample& sample, std::span<const int64_t> sample_weights);
  void add_sample(const Sample& sample, int64_t weight) { add_sample(sample, {&weight, 1}); }
  std::span<const int64_t> weights(size_t sample) const {
    return std::span(weight_table).subspan(sample * metrics.size(), metrics.size());
  }
  // In the chosen metric.
  int64_t weight(size_t sample) const { return weight_table[sample * metrics.size() + metric]; }
  Unit unit() const { return metrics[metric].unit; }

  // Empties the stack tree and returns what it held, for a caller that rebuilds it and renumbers the samples.
  std::vector<StackNode> take_stacks();

  Recording recording;
  std::vector<Metric> metrics;
  size_t metric = 0;  // The one that reports show.
  std::vector<Process> processes{1};
  std::vector<Thread> threads{1};
  std::vector<Region> regions{1};
  std::vector<Sample> samples;
  std::vector<int64_t> weight_table;  // A row for each sample, a column for each metric.
  // A function's calls are the sum of the edges into it. With no such edge, they were not counted.
  std::vector<CallEdge> edges;

 private:
  struct Indices;

  std::vector<std::string> files_;
  std::vector<Module> modules_;
  std::vector<Function> functions_;
  std::vector<Location> locations_;
  std::vector<StackNode> stacks_;
  std::unique_ptr<Indices> indices_;
};

}  // namespace dwell
