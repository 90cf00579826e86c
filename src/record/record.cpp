#include "record/record.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/progress.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "record/clock.h"
#include "record/collector.h"
#include "record/output_file.h"
#include "record/outside/attach.h"
#include "record/push/periodic_pusher.h"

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

int run_repeatedly(const SessionContext& context) {
  const auto run = context.options.mode == "instructions" ? run_under_callgrind : run_session;
  for (uint32_t runs = 1;; ++runs) {
    context.collector.profile().recording.runs = runs;
    const int status = run(context);
    if (status != 0 || context.signals.was_asked_to_stop() || runs >= context.options.repeat) return status;
  }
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

  std::optional<PeriodicPusher> pusher;
  if (!options.push_url.empty()) {
    pusher.emplace(
        PushOptions{options.push_url, options.service.empty() ? std::string(base_name(program)) : options.service,
                    options.labels},
        std::chrono::nanoseconds(static_cast<int64_t>(options.push_every_s * kSecond)));
    collector.on_flush = [&](const Profile& profile) { pusher->collect(profile, collector.open_files()); };
  }
  const StackKeeper pushers_stacks = collector.keep_stacks([&](StackCarrier& carrier) {
    if (pusher) pusher->carry_stacks(carrier);
  });

  SignalRelay signals;
  const SessionContext context = {options, program, collector, signals, [&] { output.on_started(); }};
  int status = 0;
  if (other_sampler) {
    other_sampler(context);
  } else if (finder) {
    run_attached(context, std::move(finder));
  } else {
    status = run_repeatedly(context);
  }
  collector.flush();
  collector.on_flush = nullptr;
  const std::string warning = pusher ? pusher->finish(collector.profile(), collector.open_files()) : "";
  std::optional<Progress> progress;
  if (options.shows_progress) progress.emplace("naming functions");
  collector.finish();
  output.on_finished();
  return {output.path(), warning, status};
}

}  // namespace dwell
