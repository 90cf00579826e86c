#include "record/session.h"

#include <algorithm>

#include "record/descendants.h"
#include "record/macos/heap_session.h"
#include "record/macos/launch_plan.h"
#include "record/macos/sample_tool.h"
#include "record/macos/task_finder.h"
#include "record/outside/outside_sampler.h"

extern char** environ;  // NOLINT(readability-redundant-declaration)

namespace dwell {
namespace {

class TaskSession {
 public:
  TaskSession(const SessionContext& context, std::unique_ptr<TaskFinder> finder)
      : context_(context),
        collector_(context.collector),
        plan_(plan_launch(context.program, context.options.command, "libdwell_agent.dylib")),
        finder_(*finder),
        sampler_(std::move(finder), collector_, context.options) {}

  int run() {
    const int64_t time_before = collector_.time_added();
    Recording& recording = collector_.profile().recording;
    const int64_t origin_ns = now_ns() - recording.duration_ns;
    Child child = launch();
    context_.on_started();

    // The system may take a while to check a new program, before dyld has even begun.
    constexpr int64_t kPatience = 2 * kSecond;
    std::optional<int64_t> give_up_ns = now_ns() + (plan_.obstacle ? 0 : kPatience);
    for (; !child.status(); child.poll()) {
      if (give_up_ns && now_ns() >= *give_up_ns) {
        give_up_ns.reset();
        if (!finder_.has_found_any()) start_sample_tool(child.pid());
      }
      turn(child.pid());
      recording.duration_ns = now_ns() - origin_ns;
    }
    sample_descendants();
    sampler_.close();

    recording.cpu_ns += std::max(child.cpu_ns(), sampler_.cpu_ns());
    if (!collect_from_sample_tool() && recording.mode == "cpu") {
      add_unsampled(child.cpu_ns(), collector_.time_added() - time_before);
    }
    return *child.status();
  }

 private:
  Child launch() {
    const std::optional<std::string> mailbox = plan_.obstacle ? std::nullopt : finder_.open_mailbox();
    if (!mailbox) {
      if (!plan_.obstacle) plan_.obstacle = "macOS refuses dwell a port on which to hear from the program";
      return {plan_.program, plan_.command, environ, context_.signals};
    }
    return launch_with_library(plan_, *mailbox, context_.signals);
  }

  void turn(pid_t program) {
    context_.signals.wait(sampler_.step());
    context_.signals.relay_to(program);
    if (!collector_.is_flush_due()) return;
    sampler_.settle();
    collector_.flush();
  }

  void sample_descendants() {
    const int64_t ended_ns = now_ns();
    constexpr int64_t kTimeToAnnounce = 5 * kMillisecond;
    follow_descendants(
        context_.signals, [&] { return sampler_.has_threads() || now_ns() - ended_ns < kTimeToAnnounce; },
        [&] { return sampler_.last_active_ns(); }, [&] { turn(0); });
    collector_.profile().recording.duration_ns += std::max<int64_t>(0, sampler_.last_active_ns() - ended_ns);
  }

  // Neither of these two lets a failure cost the program its run or its status.
  void start_sample_tool(pid_t program) {
    try {
      tool_.emplace(program, context_.options, plan_.obstacle.value_or("the program has sent no task port"));
    } catch (const Error& error) {
      note_failure(error);
    }
  }

  bool collect_from_sample_tool() {
    if (!tool_ || finder_.has_found_any()) return false;
    try {
      tool_->collect(collector_);
      return true;
    } catch (const Error& error) {
      note_failure(error);
      return false;
    }
  }

  void note_failure(const Error& error) {
    collector_.add_note(fmt::format("{} is not sampled: {}.", plan_.program, error.what()));
  }

  void add_unsampled(int64_t used_ns, int64_t sampled_ns) {
    collector_.add_labelled_time("[unsampled]", kNone, used_ns - sampled_ns);
    if (finder_.has_found_any() && used_ns - sampled_ns > std::max(used_ns / 10, 50 * kMillisecond)) {
      collector_.add_note(
          "[unsampled] holds the start of each process, and programs that macOS protects, such as /bin/sh, with all "
          "that they run.");
    }
  }

  const SessionContext& context_;
  Collector& collector_;
  LaunchPlan plan_;
  TaskFinder& finder_;
  OutsideSampler sampler_;
  std::optional<SampleTool> tool_;
};

}  // namespace

int run_session(const SessionContext& context) {
  const std::string& mode = context.options.mode;
  if (mode == "alloc") return run_heap_session(context);
  if (mode != "cpu" && mode != "wall") fail("--mode {} needs Linux; on macOS there are cpu, wall and alloc", mode);
  return TaskSession(context, std::make_unique<TaskFinder>()).run();
}

}  // namespace dwell
