#include "record/doctor/doctor.h"

#include "base/error.h"
#include "record/doctor/checks.h"

namespace dwell {

void examine_machine(const std::function<void(const Finding&)>& report) {
  for (const Check& check : checks_for_system()) {
    Finding finding;
    try {
      finding = check.run();
    } catch (const Error& error) {
      finding = {.verdict = Finding::kFails, .detail = error.what()};
    }
    finding.subject = check.subject;
    report(finding);
  }
}

}  // namespace dwell
