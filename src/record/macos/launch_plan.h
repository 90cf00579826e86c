#pragma once

#include <optional>
#include <string>
#include <vector>

namespace dwell {

// How to start a command so that as much of it as possible can be sampled.
struct LaunchPlan {
  std::string program;
  std::vector<std::string> command;
  std::string library;
  // Why the library must be left out; it completes "... because".
  std::optional<std::string> obstacle;
};

// Throws Error if dwell's library is missing.
LaunchPlan plan_launch(const std::string& program, const std::vector<std::string>& command);

}  // namespace dwell
