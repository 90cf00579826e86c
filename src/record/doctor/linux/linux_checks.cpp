#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "record/doctor/checks.h"

namespace dwell {
namespace {

Finding check_cpu() {
  const Profile profile = profile_patient("cpu");
  const std::string detail = measure_cpu(profile);
  if (profile.recording.sampler != "thread CPU timers")
    return {.detail = detail + ", with " + profile.recording.sampler};
  return {.verdict = Finding::kLimited,
          .detail = detail +
                    ", but only at the kernel's tick. For 1,000 samples a second, use Linux 6.1 or later, set "
                    "kernel.perf_event_paranoid to 2, and give a container --cap-add=PERFMON"};
}

Finding check_wall() { return {.detail = measure_wall() + "; static programs work too"}; }

Finding check_attach() {
  const std::string detail = measure_attached(RunningPatient().pid);
  int scope = 0;
  std::ifstream("/proc/sys/kernel/yama/ptrace_scope") >> scope;
  if (scope == 0 || geteuid() == 0) return {.detail = detail};
  return {.verdict = Finding::kLimited,
          .detail = fmt::format(
              "kernel.yama.ptrace_scope is {}, so --pid needs sudo; or start the program with 'dwell -- CMD'", scope)};
}

}  // namespace

std::vector<Check> checks_for_system() {
  return {{"--mode cpu", check_cpu},     {"--mode wall", check_wall},   {"--pid", check_attach},
          {"--mode alloc", check_alloc}, {"--mode calls", check_calls}, {"--mode instructions", check_instructions}};
}

}  // namespace dwell
