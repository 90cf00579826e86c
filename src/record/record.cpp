#include "record/record.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/subprocess.h"
#include "base/text.h"
#include "record/collector.h"
#include "record/output_file.h"
#include "record/session.h"

namespace dwell {
namespace {

// Catches the usual mistakes before anything is written.
std::string runnable_path(const std::string& name) {
  const std::optional<std::string> path = find_program(name);
  if (!path) throw LaunchError(name, ENOENT);
  struct stat file = {};
  if (stat(path->c_str(), &file) == 0 && S_ISDIR(file.st_mode)) throw LaunchError(name, EISDIR);
  if (access(path->c_str(), X_OK) != 0) throw LaunchError(name, errno);
  return *path;
}

}  // namespace

LaunchError::LaunchError(const std::string& program, int error_number)
    : Error(fmt::format("cannot run {}: {}", program, std::strerror(error_number))),
      status_(error_number == ENOENT ? kExitNotFound : kExitCannotRun) {}

RecordResult record(const RecordOptions& options) {
  const std::string program = runnable_path(options.command.front());
  OutputFile output(options.output, base_name(program));
  Collector collector(output.take_descriptor(), output.path());
  Recording& recording = collector.profile().recording;
  recording.mode = options.mode;
  recording.command = options.command;
  recording.runs = 0;

  SignalRelay signals;
  int status = 0;
  while (status == 0 && !signals.was_asked_to_stop() && static_cast<int>(recording.runs) < options.repeat) {
    ++recording.runs;
    const auto run = options.mode == "instructions" ? run_under_callgrind : run_session;
    status = run({options, program, collector, signals, [&] { output.keep(); }});
  }
  collector.finish();
  return {output.path(), status};
}

}  // namespace dwell
