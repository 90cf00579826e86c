#pragma once

#include "record/session.h"

namespace dwell {

// A run of /usr/bin/sample, which macOS trusts with processes that it keeps from dwell.
class SampleTool {
 public:
  // Starts it, and says so. `reason` completes "... because". Throws Error.
  SampleTool(int pid, const RecordOptions& options, const std::string& reason);
  SampleTool(const SampleTool&) = delete;
  SampleTool& operator=(const SampleTool&) = delete;
  // Stops it if it still runs.
  ~SampleTool();

  pid_t pid() const { return pid_; }
  bool has_ended();
  // Waits for it to end, as it does when its process has, and adds what it saw. Throws Error if it saw nothing.
  void collect(Collector& collector);

 private:
  std::string note_;
  std::string folder_;
  pid_t pid_ = 0;
};

void attach_with_sample_tool(const SessionContext& context, int pid);

}  // namespace dwell
