#pragma once

#include <functional>
#include <string>

namespace dwell {

struct Finding {
  enum Verdict { kWorks, kLimited, kFails };
  std::string subject;
  Verdict verdict = kWorks;
  std::string detail;  // What was measured; or the cause, and the fix.
};

// Profiles a program of known behaviour in each mode, and reports on each as it ends.
void examine_machine(const std::function<void(const Finding&)>& report);

}  // namespace dwell
