#include "base/error.h"
#include "record/doctor/checks.h"
#include "record/outside/attach.h"

namespace dwell {
namespace {

Finding check_cpu() {
  const Profile profile = profile_patient("cpu");
  const std::string detail = measure_cpu(profile);
  // The note says why /usr/bin/sample was used.
  if (profile.metrics.front().name == "wall")
    return {.verdict = Finding::kLimited, .detail = profile.recording.notes.back()};
  return {.detail = detail + ", through the task port"};
}

Finding check_wall() { return {.detail = measure_wall()}; }

Finding check_attach() {
  const RunningPatient patient;
  try {
    name_if_attachable(patient.pid);
  } catch (const Error& refusal) {
    return {
        .verdict = Finding::kLimited,
        .detail = fmt::format("{}. Otherwise --pid uses /usr/bin/sample, for wall-clock time alone", refusal.what())};
  }
  return {.detail = measure_attached(patient.pid)};
}

}  // namespace

std::vector<Check> checks_for_system() {
  return {
      {"--mode cpu", check_cpu}, {"--mode wall", check_wall}, {"--pid", check_attach}, {"--mode alloc", check_alloc}};
}

}  // namespace dwell
