#include "record/doctor/doctor.h"

#include <array>

#include "base/text.h"
#include "cli/command.h"

namespace dwell {
namespace {

int run_doctor(const Arguments& /*arguments*/) {
  int status = 0;
  examine_machine([&](const Finding& finding) {
    constexpr std::array kVerdicts = {"works", "limited", "fails"};
    fmt::print("{:<21}{:<9}{}\n", finding.subject, kVerdicts[finding.verdict], printable(finding.detail));
    std::fflush(stdout);
    if (finding.verdict == Finding::kFails && finding.subject == "--mode cpu") status = kExitNo;
  });
  return status;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Test what works on this machine, and say how to fix the rest",
      .examples = {"dwell doctor"},
      .run = run_doctor,
  };
}

}  // namespace dwell
