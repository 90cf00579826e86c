// `dwell record` as it is on macOS:  macos_recorder MODE FILE (--pid PID [SECONDS] | COMMAND...)

#include <spawn.h>

#include <cstdio>

#include "mach/macos/kernel.h"
#include "mach/macos/processes.h"
#include "record/record.h"

extern "C" decltype(posix_spawnp) __real_posix_spawnp;

extern "C" int __wrap_posix_spawnp(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,
                                   const posix_spawnattr_t* attributes, char* const* arguments,
                                   char* const* environment) {
  if (std::string_view(path) == "/usr/bin/sample") path = "./sample";
  return __real_posix_spawnp(pid, path, actions, attributes, arguments, environment);
}

int main(int count, char** arguments) {
  int status = dwell::kExitRecordFailed;
  try {
    dwell::RecordOptions options = {.output = arguments[2], .mode = arguments[1]};
    if (std::string_view(arguments[3]) == "--pid") {
      options.pid = std::stoi(arguments[4]);
      if (count > 5) options.duration_s = std::stod(arguments[5]);
    } else {
      options.command.assign(arguments + 3, arguments + count);
    }
    status = dwell::record(options).status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dwell: %s\n", error.what());
  }
  fake::print_books();
  return status;
}
