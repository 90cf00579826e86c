#include "record/launch.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/subprocess.h"
#include "record/clock.h"
#include "record/record.h"

namespace dwell {
namespace {

bool looks_binary(const std::string& path) {
  std::array<char, 128> start = {};
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = read(file.get(), start.data(), start.size());
  return size > 0 && std::memchr(start.data(), '\0', size) != nullptr;
}

}  // namespace

Child::Child(const std::string& program, const std::vector<std::string>& command, char* const* environment,
             const SignalRelay& signals) {
  const std::vector<char*> arguments = c_strings(command);
  // As a shell does, run a file of no known format as a script.
  std::vector<std::string> script = command;
  script.front() = program;
  script.insert(script.begin(), "/bin/sh");
  const std::vector<char*> script_arguments = c_strings(script);

  // It carries exec's error, or closes when exec succeeds.
  std::array<int, 2> ends = {};
  if (pipe(ends.data()) != 0) fail_errno("cannot make a pipe");
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);

  pid_ = fork();
  if (pid_ < 0) fail_errno("cannot start {}", command.front());
  int error = 0;
  if (pid_ == 0) {
    signals.restore();
    execve(program.c_str(), arguments.data(), environment);
    if (errno == ENOEXEC && !looks_binary(program)) execve(script_arguments[0], script_arguments.data(), environment);
    error = errno;
    _exit(write(writer.get(), &error, sizeof error) < 0 ? kExitRecordFailed : kExitCannotRun);
  }
  writer = {};
  if (read(reader.get(), &error, sizeof error) <= 0) return;
  wait_for_exit(pid_);
  throw LaunchError(command.front(), error);
}

void Child::poll() {
  int wait_status = 0;
  rusage usage = {};
  if (status_ || wait4(pid_, &wait_status, WNOHANG | WUNTRACED, &usage) != pid_) return;
  if (WIFSTOPPED(wait_status)) {
    // Whoever sent SIGSTOP to the program will continue only the program.
    if (WSTOPSIG(wait_status) != SIGSTOP) SignalRelay::stop_like_program(WSTOPSIG(wait_status));
    return;
  }
  status_ = shell_status(wait_status);
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) cpu_ns_ += time.tv_sec * kSecond + time.tv_usec * 1000;
}

}  // namespace dwell
