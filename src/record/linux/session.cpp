#include "record/session.h"

#include <algorithm>
#include <cstdio>

#include "agent/linux/entry/program_entry.h"
#include "base/text.h"
#include "record/agent_feed.h"
#include "record/clock.h"
#include "record/launch.h"
#include "record/linux/agent_link.h"

namespace dwell {
namespace {

using wire::Entry;

constexpr int64_t kDrainInterval = 20 * kMillisecond;
// Descendants that outlive the program are followed until they have all been idle this long.
constexpr int64_t kIdleLimit = kSecond;

using Extensions = std::vector<std::unique_ptr<Extension>>;

Extensions extensions_for(const SessionContext& context) {
  Extensions extensions;
  for (const auto make : {make_heap_extension, make_calls_extension, make_regions_extension}) {
    if (auto extension = make(context)) extensions.push_back(std::move(extension));
  }
  return extensions;
}

AgentLink link_for(const RecordOptions& options, const Extensions& extensions) {
  std::string library = "libdwell_agent.so";
  wire::Settings settings = {getpid(), !options.rate_hz,
                             static_cast<int64_t>(kSecond / options.rate_hz.value_or(1000))};
  for (const auto& extension : extensions) extension->prepare(library, settings);
  return {support_file("lib/dwell/" + library), settings};
}

bool is_running(int pid) {
  try {
    const std::string stat = read_file(fmt::format("/proc/{}/stat", pid));
    return stat.compare(stat.rfind(')'), 3, ") Z") != 0;
  } catch (const Error&) {
    return false;
  }
}

class Session {
 public:
  explicit Session(const SessionContext& context)
      : context_(context),
        collector_(context.collector),
        extensions_(extensions_for(context)),
        link_(link_for(context.options, extensions_)),
        feed_(link_.ring(), collector_, extensions_,
              [this](int pid, Entry entry, auto path) { hand_over(pid, entry, path); }) {}

  int run() {
    const Entry entry = agent::entry_for(context_.program.c_str()).value_or(Entry::kAgent);
    if (entry == Entry::kPrivileged) fmt::print(stderr, "dwell: {}\n", printable(privilege_note(context_.program)));
    const int64_t time_before = collector_.time_added();
    const int64_t started_ns = now_ns();
    Child child(context_.program, context_.options.command, entry == Entry::kAgent ? link_.environment() : environ,
                context_.signals);
    context_.on_started();
    if (entry != Entry::kAgent) hand_over(child.pid(), entry, context_.program);

    Recording& recording = collector_.profile().recording;
    const int64_t earlier_duration = recording.duration_ns;
    while (!child.status()) {
      turn(child.pid());
      child.poll();
      recording.duration_ns = earlier_duration + now_ns() - started_ns;
    }
    feed_.pids().erase(child.pid());
    if (follow_descendants()) recording.duration_ns = earlier_duration + now_ns() - started_ns;

    feed_.close();
    const int64_t sampled = collector_.time_added() - time_before;
    if (std::ranges::none_of(extensions_, &Extension::left_time_out)) {
      collector_.add_labelled_time("[unsampled]", kNone, child.cpu_ns() - sampled);
    }
    recording.cpu_ns += std::max(child.cpu_ns(), sampled);
    return *child.status();
  }

 private:
  static std::string privilege_note(std::string_view path) {
    return fmt::format("{} is not sampled: it runs with other privileges (setuid), which it would lose.", path);
  }

  void hand_over(int /*pid*/, Entry entry, std::string_view path) {
    collector_.add_note(entry == Entry::kPrivileged
                            ? privilege_note(path)
                            : fmt::format("{} is not sampled: the agent cannot enter it.", path));
  }

  void turn(pid_t program) {
    context_.signals.wait(now_ns() + kDrainInterval);
    context_.signals.relay_to(program);
    feed_.drain();
    if (!collector_.is_flush_due()) return;
    feed_.settle();
    collector_.flush();
  }

  bool has_descendants() {
    // Read first: a child announces itself before it lowers this count.
    const bool forking = link_.ring().forks_under_way > 0;
    feed_.drain();
    std::erase_if(feed_.pids(), [](int pid) { return !is_running(pid); });
    return forking || !feed_.pids().empty();
  }

  // A program that daemonizes does its work after it has ended. Returns whether there was anything to follow.
  bool follow_descendants() {
    const int64_t ended_ns = now_ns();
    bool followed = false;
    bool told = false;
    while (!context_.signals.was_asked_to_stop() && has_descendants() &&
           now_ns() - std::max(ended_ns, feed_.last_heard_ns()) < kIdleLimit) {
      if (now_ns() - ended_ns > 2 * kIdleLimit && !std::exchange(told, true)) {
        std::fputs("dwell: the program has ended, but its children are still working; Ctrl-C ends the recording\n",
                   stderr);
      }
      turn(0);
      followed = true;
    }
    return followed;
  }

  const SessionContext& context_;
  Collector& collector_;
  Extensions extensions_;
  AgentLink link_;
  AgentFeed feed_;
};

}  // namespace

int run_session(const SessionContext& context) { return Session(context).run(); }

}  // namespace dwell
