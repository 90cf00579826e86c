#pragma once

#include <optional>
#include <string>
#include <vector>

#include "record/launch.h"

namespace dwell {

// How to start a command so that as much of it as possible can be sampled.
struct LaunchPlan {
  std::string program;
  std::vector<std::string> command;
  std::string library;
  // Why the library must be left out; it completes "... because".
  std::optional<std::string> obstacle;
};

// `library` is a file in lib/dwell. Throws Error if it is missing.
LaunchPlan plan_launch(const std::string& program, const std::vector<std::string>& command, const std::string& library);

// For a plan with no obstacle. `mailbox` is the name by which the library is to reach the recorder.
Child launch_with_library(const LaunchPlan& plan, const std::string& mailbox, const SignalRelay& signals);

}  // namespace dwell
