#pragma once

#include <sys/types.h>

#include <vector>

#include "profile/profile.h"
#include "record/doctor/doctor.h"

namespace dwell {

struct Check {
  const char* subject;
  Finding (*run)();  // Throws Error for what fails.
};

// One for each way to record that the system has. Each system defines this.
std::vector<Check> checks_for_system();

// The rest is for those to use.
Profile profile_patient(const std::string& mode);

// These tell what they measured, or throw Error.
std::string measure_cpu(const Profile& profile);
std::string measure_wall();
std::string measure_attached(pid_t patient);
Finding check_alloc();
Finding check_calls();
Finding check_instructions();

// It computes for long enough to be attached to.
class RunningPatient {
 public:
  RunningPatient();
  RunningPatient(const RunningPatient&) = delete;
  RunningPatient& operator=(const RunningPatient&) = delete;
  ~RunningPatient();

  const pid_t pid;
};

}  // namespace dwell
