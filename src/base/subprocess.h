#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace dwell {

// Descriptors for a child's standard streams; -1 shares dwell's own.
struct Streams {
  int input = -1;
  int output = -1;
  int error = -1;
};

// Starts a program found on PATH, with no shell. Throws Error.
pid_t spawn(const std::vector<std::string>& command, const Streams& streams = {});

// Waits for a child, and gives its status as a shell would.
int wait_for_exit(pid_t child);
int shell_status(int wait_status);

// The file that a shell would run for `name`. Failing an executable one, the first that exists.
std::optional<std::string> find_program(const std::string& name);

// Null-terminated pointers into `strings`, for exec.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

}  // namespace dwell
