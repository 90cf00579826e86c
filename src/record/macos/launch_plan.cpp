#include "record/macos/launch_plan.h"

#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>
#include <utility>

#include "agent/macos/entry/insertion.h"
#include "agent/macos/entry/obstacle.h"
#include "base/error.h"
#include "base/subprocess.h"
#include "record/macos/xnu.h"
#include "record/support_file.h"

extern char** environ;  // NOLINT(readability-redundant-declaration)

namespace dwell {
namespace {

// /usr/bin/env is protected, and would drop the library on its way to the interpreter. So do its work here.
void bypass_env(LaunchPlan& plan) {
  std::array<char, 512> start = {};
  std::ifstream(plan.program).getline(start.data(), start.size());
  if (!std::string_view(start.data()).starts_with("#!")) return;
  std::string env;
  std::string name;
  std::string more;
  std::istringstream(&start[2]) >> env >> name >> more;
  const bool is_plain = env == "/usr/bin/env" && more.empty() && !name.empty() && name.front() != '-';
  const std::optional<std::string> interpreter = is_plain ? find_program(name) : std::nullopt;
  if (!interpreter) return;
  plan.command.front() = std::exchange(plan.program, *interpreter);
  plan.command.insert(plan.command.begin(), name);
}

std::optional<std::string> find_obstacle(const LaunchPlan& plan) {
  if (xnu::is_translated(getpid())) return "this dwell runs under Rosetta";
  if (plan.library.find(':') != std::string::npos) return fmt::format("dyld cannot be told of {}", plan.library);
  switch (agent::obstacle_in(plan.program.c_str())) {
    case agent::Obstacle::kNone:
      return std::nullopt;
    case agent::Obstacle::kUnknownFile:
      return fmt::format("dwell cannot tell what kind of program {} is", plan.program);
    case agent::Obstacle::kOtherProcessor:
      return fmt::format("{} runs as arm64e or under Rosetta", plan.program);
    case agent::Obstacle::kProtected:
      break;
  }
  return fmt::format("macOS protects {} (a system, hardened or setuid program, or a script for one)", plan.program);
}

}  // namespace

LaunchPlan plan_launch(const std::string& program, const std::vector<std::string>& command,
                       const std::string& library) {
  LaunchPlan plan = {program, command, support_file("lib/dwell/" + library)};
  bypass_env(plan);
  plan.obstacle = find_obstacle(plan);
  return plan;
}

Child launch_with_library(const LaunchPlan& plan, const std::string& mailbox, const SignalRelay& signals) {
  const std::string library_variable = std::string(agent::kLibraryPrefix) + plan.library;
  const std::string mailbox_variable = std::string(agent::kMailboxPrefix) + mailbox;
  std::vector<char*> room(agent::room_to_insert(environ));
  agent::insert({library_variable.c_str(), mailbox_variable.c_str()}, environ, room);
  return {plan.program, plan.command, room.data(), signals};
}

}  // namespace dwell
