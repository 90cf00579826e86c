#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "profile/profile.h"

namespace dwell {

inline constexpr int kExitRecordFailed = 125;
inline constexpr int kExitCannotRun = 126;
inline constexpr int kExitNotFound = 127;

struct RecordOptions {
  std::vector<std::string> command;
  // In place of a command: a running process, and how long to sample it.
  std::optional<int> pid;
  std::optional<double> duration_s;
  // Called once, with where its threads wait, if that process is found to be doing nothing.
  std::function<void(const Profile&)> on_idle;
  bool shows_progress = false;
  std::string output;  // Empty for PROGRAM.N.dwell.
  std::string mode = "cpu";
  std::optional<double> rate_hz;  // Without it, the rate starts high and settles at 1 kHz.
  uint32_t repeat = 1;
  // To send the profile to a server as it grows.
  std::string push_url;
  std::string service;  // Empty for the program's name.
  std::vector<std::string> labels;
  double push_every_s = 15;
  // For --mode calls.
  std::string only;
  std::vector<std::string> libraries;
  // For --mode instructions.
  bool simulate_cache = false;
};

struct RecordResult {
  std::string path;
  std::string warning;
  int status = 0;  // The program's, as a shell gives it.
};

// The program could not be started.
class LaunchError : public Error {
 public:
  LaunchError(const std::string& program, int error_number);
  int status() const { return status_; }

 private:
  int status_;
};

// Runs the program, or attaches to it, and saves its profile. Throws LaunchError, or Error for dwell's own failures.
RecordResult record(const RecordOptions& options);

}  // namespace dwell
