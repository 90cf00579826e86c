// `dwell record` as it is on macOS:  macos_recorder MODE FILE (--pid PID [SECONDS] | COMMAND...)
// And `dwell doctor`:                macos_recorder doctor

#include <spawn.h>

#include <cstdio>

#include "mach/macos/images.h"
#include "mach/macos/processes.h"
#include "record/doctor/doctor.h"
#include "record/record.h"

extern "C" decltype(posix_spawnp) __real_posix_spawnp;

extern "C" int __wrap_posix_spawnp(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                                   const posix_spawnattr_t* attributes, char* const* arguments,
                                   char* const* environment) {
  if (std::string_view(path) == "/usr/bin/sample") path = "./sample";
  if (!std::string_view(path).ends_with("/patient"))
    return __real_posix_spawnp(pid, path, actions, attributes, arguments, environment);
  *pid = fork();
  if (*pid == 0) _exit(execve(path, arguments, environment));
  return 0;
}

namespace {

int record(int count, char** arguments) {
  dwell::RecordOptions options = {.output = arguments[2], .mode = arguments[1]};
  if (std::string_view(arguments[3]) == "--pid") {
    options.pid = std::stoi(arguments[4]);
    if (count > 5) options.duration_s = std::stod(arguments[5]);
  } else {
    options.command.assign(arguments + 3, arguments + count);
  }
  return dwell::record(options).status;
}

int doctor() {
  dwell::examine_machine([](const dwell::Finding& finding) {
    fmt::print("{} {} {}\n", finding.subject, std::array{"works", "limited", "fails"}.at(finding.verdict),
               finding.detail);
  });
  return 0;
}

}  // namespace

int main(int count, char** arguments) {
  int status = dwell::kExitRecordFailed;
  try {
    fake::map_shared_cache();
    status = std::string_view(arguments[1]) == "doctor" ? doctor() : record(count, arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dwell: %s\n", error.what());
  }
  fake::print_books();
  return status;
}
