#include "record/record.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/subprocess.h"
#include "base/text.h"
#include "record/collector.h"
#include "record/output_file.h"
#include "record/outside/attach.h"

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
  std::unique_ptr<TargetFinder> finder = options.pid ? make_target_finder() : nullptr;
  std::function<void(const SessionContext&)> other_sampler;
  try {
    if (finder) finder->follow(*options.pid);
  } catch (const Error&) {
    other_sampler = finder->other_sampler(*options.pid);
    if (!other_sampler) throw;
  }
  const std::string program = finder ? finder->name_of(*options.pid) : runnable_path(options.command.front());
  OutputFile output(options.output, base_name(program));
  Collector collector(output.take_descriptor(), output.path());
  Recording& recording = collector.profile().recording;
  recording.mode = options.mode;
  recording.command = options.command;

  SignalRelay signals;
  const SessionContext context = {options, program, collector, signals, [&] { output.keep(); }};
  int status = 0;
  if (other_sampler) {
    other_sampler(context);
  } else if (finder) {
    run_attached(context, std::move(finder));
  } else {
    const auto run = options.mode == "instructions" ? run_under_callgrind : run_session;
    for (status = run(context); status == 0 && !signals.was_asked_to_stop() && recording.runs < options.repeat;) {
      ++recording.runs;
      status = run(context);
    }
  }
  collector.finish();
  return {output.path(), status};
}

}  // namespace dwell
