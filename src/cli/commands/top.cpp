#include "report/top/top.h"

#include <csignal>

#include "cli/command.h"
#include "formats/write.h"
#include "record/output_file.h"
#include "record/outside/attach.h"

namespace dwell {
namespace {

int run_top_command(const Arguments& arguments) {
  const int pid = *arguments.integer("--pid", 1, INT32_MAX);
  const std::string mode = arguments.text("--mode", "cpu");
  const std::string name = name_if_attachable(pid);
  // The sampler may write to the program's pipes on its behalf.
  std::signal(SIGPIPE, SIG_IGN);
  run_top({
      .title = fmt::format("{} ({})", name, pid),
      .sample = [&] { return sample_briefly(pid, mode, 0.5); },
      .save =
          [&](const Profile& profile) {
            OutputFile file("", name);
            Output bytes;
            write_profile(profile, "dwell", bytes);
            write_all(file.take_descriptor().get(), bytes.text(), file.path());
            file.on_finished();
            return file.path();
          },
  });
  return 0;
}

}  // namespace

Command top_command() {
  return {
      .name = "top",
      .summary = "Watch the hottest functions of a running process",
      .examples = {"dwell top --pid 4321"},
      .options =
          {
              {"-p,--pid", "PID", "The process, with its descendants", Arity::kRequired},
              {"--mode", "MODE", "What to measure", Arity::kOptional, {"cpu", "wall"}},
          },
      .run = run_top_command,
  };
}

}  // namespace dwell
