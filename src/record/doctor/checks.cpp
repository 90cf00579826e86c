#include "record/doctor/checks.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "analysis/functions.h"
#include "base/subprocess.h"
#include "formats/read.h"
#include "record/doctor/patient.h"
#include "record/outside/attach.h"
#include "record/support_file.h"

namespace dwell {
namespace {

std::string patient_path() { return support_file("libexec/dwell/patient"); }

// Throws Error, with the recording's own explanation, unless main calls the function.
FunctionCost cost_under_main(const Profile& profile, std::string_view name) {
  const std::vector<FunctionCost> costs = function_costs(profile);
  const auto cost_of = [&](std::string_view wanted) {
    const auto found = std::ranges::find(profile.functions(), wanted, &Function::name);
    return found != profile.functions().end() ? costs[found - profile.functions().begin()] : FunctionCost{};
  };
  const FunctionCost cost = cost_of(name);
  const std::vector<std::string>& notes = profile.recording.notes;
  if (cost.total.weight == 0 && !cost.calls)
    fail("{}", notes.empty() ? "the test program got no samples" : notes.front());
  if (cost_of("main").total.weight < cost.total.weight * 9 / 10) fail("stacks do not reach main");
  return cost;
}

std::string compared(const char* what, double measured, double truth) {
  std::string text = fmt::format("measured {:.0f} {} of a true {:.0f}", measured, what, truth);
  if (measured < 0.8 * truth || measured > 1.2 * truth) fail("{}", text);
  return text;
}

}  // namespace

Profile profile_patient(const std::string& mode) {
  struct Scratch {
    std::string folder = std::filesystem::temp_directory_path() / "dwell-doctor-XXXXXX";
    ~Scratch() {
      std::error_code ignored;
      std::filesystem::remove_all(folder, ignored);
    }
  } scratch;
  if (mkdtemp(scratch.folder.data()) == nullptr) fail_errno("cannot make {}", scratch.folder);
  const RecordResult result =
      record({.command = {patient_path()}, .output = scratch.folder + "/profile", .mode = mode});
  if (result.status != 0) fail("the test program ended with status {}", result.status);
  return read_profile(result.path);
}

std::string measure_cpu(const Profile& profile) {
  return compared("ms", cost_under_main(profile, "patient_computes").total.weight / 1e6, kPatientComputesMs);
}

std::string measure_wall() {
  const double slept = cost_under_main(profile_patient("wall"), "patient_sleeps").total.weight / 1e6;
  // A busy machine stretches a sleep, so only too little is wrong.
  if (slept < 0.7 * int{kPatientSleepsMs}) fail("measured {:.0f} ms of a sleep of {}", slept, int{kPatientSleepsMs});
  return fmt::format("measured {:.0f} ms for a sleep of {}", slept, int{kPatientSleepsMs});
}

std::string measure_attached(pid_t patient) {
  const uint64_t samples = cost_under_main(sample_briefly(patient, "cpu", 0.3), "patient_computes").total.samples;
  return fmt::format("took {} samples of a running process", samples);
}

Finding check_alloc() {
  const double bytes = cost_under_main(profile_patient("alloc"), "patient_allocates").total.weight;
  return {.detail = compared("MB", bytes / 1e6, 1e-6 * int{kPatientBlocks} * int{kPatientBlockSize})};
}

Finding check_calls() {
  const uint64_t calls = cost_under_main(profile_patient("calls"), "patient_allocates").calls.value_or(0);
  if (calls != kPatientBlocks) fail("counted {} calls of a true {}", calls, int{kPatientBlocks});
  return {.detail = fmt::format("counted all {} calls", calls)};
}

Finding check_instructions() {
  const uint64_t count = cost_under_main(profile_patient("instructions"), "patient_allocates").total.weight;
  return {.detail = fmt::format("counted {} instructions for each malloc and free", count / kPatientBlocks)};
}

RunningPatient::RunningPatient() : pid(spawn({patient_path(), "long"})) {}

RunningPatient::~RunningPatient() {
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
}

}  // namespace dwell
