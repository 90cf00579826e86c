#include "record/macos/sample_tool.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include "analysis/merge.h"
#include "base/subprocess.h"
#include "base/text.h"
#include "formats/read.h"
#include "record/clock.h"

namespace dwell {
namespace {

constexpr const char* kSampleTool = "/usr/bin/sample";

void add_sampled(const Profile& sampled, Collector& collector) {
  Profile& profile = collector.profile();
  // It sees every thread alike, and does not say which ran.
  profile.metrics = sampled.metrics;
  profile.recording.mode = "wall";
  profile.recording.sampler = kSampleTool;
  for (const std::string& note : sampled.recording.notes) collector.add_note(note);
  const std::vector<StackId> stacks = import_stacks(profile, sampled).stacks;
  std::vector<ThreadId> threads = {kNone};
  for (const Thread& thread : std::span(sampled.threads).subspan(1)) {
    const Process& process = sampled.processes[thread.process];
    threads.push_back(
        collector.add_thread(collector.find_or_add_process(process.pid, process.name), thread.tid, thread.name));
  }
  for (size_t index = 0; index < sampled.samples.size(); ++index) {
    Sample sample = sampled.samples[index];
    sample.stack = stacks[sample.stack];
    sample.thread = threads[sample.thread];
    collector.add_time(sample, sampled.weight(index));
  }
}

}  // namespace

SampleTool::SampleTool(int pid, const RecordOptions& options, const std::string& reason)
    : note_(fmt::format("{} took these samples, because {}. They are of wall-clock time, and leave out children.",
                        kSampleTool, reason)),
      folder_(std::filesystem::temp_directory_path() / "dwell.XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) fail_errno("cannot make {}", folder_);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  const Descriptor errors(open((folder_ + "/errors").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  // It takes whole seconds and milliseconds, and has no way to say "until the end".
  constexpr double kWeek = 7 * 24 * 3600;
  const int64_t seconds = std::ceil(std::min(options.duration_s.value_or(kWeek), kWeek));
  const int64_t interval_ms = std::max(1.0, std::round(1000 / options.rate_hz.value_or(1000)));
  try {
    pid_ = spawn({kSampleTool, std::to_string(pid), std::to_string(seconds), std::to_string(interval_ms), "-mayDie",
                  "-fullPaths", "-file", folder_ + "/report"},
                 {nothing.get(), nothing.get(), errors.get()});
  } catch (const Error&) {
    std::filesystem::remove_all(folder_);
    throw;
  }
  fmt::print(stderr, "dwell: using {}, because {}\n", kSampleTool, printable(reason));
}

SampleTool::~SampleTool() {
  if (pid_ != 0) {
    kill(pid_, SIGINT);
    waitpid(pid_, nullptr, 0);
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

bool SampleTool::has_ended() {
  if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ == 0;
}

void SampleTool::collect(Collector& collector) {
  if (pid_ != 0) wait_for_exit(std::exchange(pid_, 0));
  if (!std::filesystem::exists(folder_ + "/report")) {
    std::string errors = read_file(folder_ + "/errors");
    errors.erase(errors.find_last_not_of('\n') + 1);
    fail("{} wrote no report: {}", kSampleTool,
         errors.empty() ? "it gave no cause" : errors.substr(errors.rfind('\n') + 1));
  }
  add_sampled(read_profile(folder_ + "/report"), collector);
  collector.add_note(note_);
}

void attach_with_sample_tool(const SessionContext& context, int pid) {
  const int64_t started_ns = now_ns();
  SampleTool tool(pid, context.options, fmt::format("dwell itself may not look into process {}", pid));
  while (!tool.has_ended()) {
    context.signals.wait(now_ns() + kSecond);
    context.signals.relay_to(tool.pid());
  }
  context.collector.profile().recording.duration_ns = now_ns() - started_ns;
  tool.collect(context.collector);
  context.on_started();
}

}  // namespace dwell
