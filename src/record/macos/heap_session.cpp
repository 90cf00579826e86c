#include "record/macos/heap_session.h"

#include <csignal>

#include "record/agent_feed.h"
#include "record/descendants.h"
#include "record/macos/launch_plan.h"
#include "record/macos/named_memory.h"
#include "record/macos/system_names.h"
#include "record/shared_ring.h"

namespace dwell {
namespace {

class HeapSession {
 public:
  HeapSession(const SessionContext& context, const LaunchPlan& plan)
      : context_(context),
        plan_(plan),
        collector_(context.collector),
        ring_(memory_.descriptor(), {.recorder_pid = getpid()}),
        extensions_{make_heap_extension(context), std::make_unique<SystemNames>(collector_)},
        feed_(ring_.get(), collector_, extensions_, [this](int, wire::Entry, auto path) { note_unseen(path); }) {}

  int run() {
    Recording& recording = collector_.profile().recording;
    const int64_t origin_ns = now_ns() - recording.duration_ns;
    Child child = launch_with_library(plan_, memory_.name(), context_.signals);
    context_.on_started();
    const auto turn_for = [&](pid_t program) {
      turn(program);
      recording.duration_ns = now_ns() - origin_ns;
    };
    for (; !child.status(); child.poll()) turn_for(child.pid());
    follow_descendants(
        context_.signals, [&] { return has_descendants(); }, [&] { return feed_.last_heard_ns(); },
        [&] { turn_for(0); });
    feed_.close();
    if (feed_.last_heard_ns() == 0) note_unseen(plan_.program);
    recording.cpu_ns += child.cpu_ns();
    return *child.status();
  }

 private:
  void note_unseen(std::string_view path) {
    collector_.add_note(
        fmt::format("The allocations of {}, and of all that it runs, are NOT in this profile: it did not get dwell's "
                    "library, as no system, hardened or arm64e program can.",
                    path));
  }

  void turn(pid_t program) {
    constexpr int64_t kDrainInterval = 20 * kMillisecond;
    context_.signals.wait(now_ns() + kDrainInterval);
    context_.signals.relay_to(program);
    feed_.drain();
    if (!collector_.is_flush_due()) return;
    for (const auto& extension : extensions_) extension->settle(feed_);
    feed_.settle();
    collector_.flush();
  }

  bool has_descendants() {
    // In this order: a process tells of its child before it ends, and a child announces itself before it lowers the
    // count.
    std::erase_if(feed_.pids(), [](int pid) { return kill(pid, 0) != 0; });
    const bool is_forking = ring_.get().forks_under_way > 0;
    feed_.drain();
    return is_forking || !feed_.pids().empty();
  }

  const SessionContext& context_;
  const LaunchPlan& plan_;
  Collector& collector_;
  NamedMemory memory_;
  SharedRing ring_;
  std::array<std::unique_ptr<Extension>, 2> extensions_;
  AgentFeed feed_;
};

}  // namespace

int run_heap_session(const SessionContext& context) {
  const LaunchPlan plan = plan_launch(context.program, context.options.command, "libdwell_heap.dylib");
  if (plan.obstacle) fail("--mode alloc cannot enter the program, because {}; --mode cpu can", *plan.obstacle);
  return HeapSession(context, plan).run();
}

}  // namespace dwell
