#include "record/session.h"

#include <algorithm>
#include <cstdio>

#include "agent/linux/entry/program_entry.h"
#include "base/text.h"
#include "record/agent_feed.h"
#include "record/clock.h"
#include "record/descendants.h"
#include "record/launch.h"
#include "record/linux/agent_link.h"
#include "record/linux/proc.h"
#include "record/outside/outside_sampler.h"
#include "record/support_file.h"

namespace dwell {
namespace {

using wire::Entry;

constexpr int64_t kDrainInterval = 20 * kMillisecond;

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
    Entry entry = agent::entry_for(context_.program.c_str()).value_or(Entry::kAgent);
    if (entry == Entry::kAgent && context_.options.mode == "wall") entry = Entry::kOutside;
    if (entry == Entry::kPrivileged) fmt::print(stderr, "dwell: {}\n", printable(privilege_note(context_.program)));
    if (entry == Entry::kOutside && needs_agent()) fail("{}", agent_needed_note(context_.program));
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
      if (!outside_ || !outside_->finder().is_stopping(child.pid())) child.poll();
      recording.duration_ns = earlier_duration + now_ns() - started_ns;
    }
    feed_.pids().erase(child.pid());
    const bool has_followed = follow_descendants(
        context_.signals, [&] { return has_descendants(); }, [&] { return last_active_ns(); }, [&] { turn(0); });
    if (has_followed) recording.duration_ns = earlier_duration + now_ns() - started_ns;

    feed_.close();
    if (outside_) outside_->close();
    const bool is_cpu_time = context_.options.mode != "wall";
    const int64_t sampled = is_cpu_time ? collector_.time_added() - time_before : 0;
    if (is_cpu_time && std::ranges::none_of(extensions_, &Extension::left_time_out)) {
      collector_.add_labelled_time("[unsampled]", kNone, child.cpu_ns() - sampled);
    }
    recording.cpu_ns += std::max(child.cpu_ns(), sampled);
    return *child.status();
  }

 private:
  static std::string privilege_note(std::string_view path) {
    return fmt::format("{} is not sampled: it runs with other privileges (setuid), which it would lose.", path);
  }

  bool needs_agent() const { return context_.options.mode != "cpu" && context_.options.mode != "wall"; }

  std::string agent_needed_note(std::string_view path) const {
    return fmt::format(
        "--mode {} cannot enter {}: it is static, Go, for another C library, or sandboxed; --mode cpu can",
        context_.options.mode, path);
  }

  void hand_over(int pid, Entry entry, std::string_view path) {
    if (entry == Entry::kPrivileged) return collector_.add_note(privilege_note(path));
    if (needs_agent()) return collector_.add_note(agent_needed_note(path) + ".");
    if (!outside_) outside_.emplace(make_target_finder(), collector_, context_.options);
    try {
      outside_->finder().follow(pid);
      next_step_ns_ = 0;
    } catch (const Error& error) {
      if (is_alive(pid)) collector_.add_note(fmt::format("{} is not sampled: {}.", path, error.what()));
    }
  }

  void turn(pid_t program) {
    context_.signals.wait(std::min(next_step_ns_, now_ns() + kDrainInterval));
    context_.signals.relay_to(program);
    feed_.drain();
    if (outside_) next_step_ns_ = outside_->step();
    if (outside_ && !outside_->has_threads()) next_step_ns_ = INT64_MAX;
    if (!collector_.is_flush_due()) return;
    for (const auto& extension : extensions_) extension->settle(feed_);
    feed_.settle();
    if (outside_) outside_->settle();
    collector_.flush();
  }

  int64_t last_active_ns() const { return std::max(feed_.last_heard_ns(), outside_ ? outside_->last_active_ns() : 0); }

  bool has_descendants() {
    // Read first: a child announces itself before it lowers this count.
    const bool forking = link_.ring().forks_under_way > 0;
    feed_.drain();
    std::erase_if(feed_.pids(), [](int pid) { return !is_alive(pid); });
    if (outside_) outside_->step();
    return forking || !feed_.pids().empty() || (outside_ && outside_->has_threads());
  }

  const SessionContext& context_;
  Collector& collector_;
  Extensions extensions_;
  AgentLink link_;
  AgentFeed feed_;
  std::optional<OutsideSampler> outside_;
  int64_t next_step_ns_ = INT64_MAX;
};

}  // namespace

int run_session(const SessionContext& context) { return Session(context).run(); }

}  // namespace dwell
