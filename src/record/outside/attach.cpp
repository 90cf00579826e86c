#include "record/outside/attach.h"

#include <thread>

#include "record/clock.h"
#include "record/outside/outside_sampler.h"

namespace dwell {
namespace {

// Runs the sampler until `wait`, which is given a deadline, returns false.
void sample_until(Collector& collector, OutsideSampler& sampler, std::optional<double> seconds,
                  const std::function<bool(int64_t)>& wait) {
  const int64_t started = now_ns();
  const int64_t end = seconds ? started + static_cast<int64_t>(*seconds * kSecond) : INT64_MAX;
  Recording& recording = collector.profile().recording;
  for (bool goes_on = true; goes_on;) {
    const int64_t next = sampler.step();
    goes_on = sampler.has_threads() && now_ns() < end && wait(std::min(next, end));
    recording.duration_ns = now_ns() - started;
    recording.cpu_ns = sampler.cpu_ns();
    if (!collector.is_flush_due()) continue;
    sampler.settle();
    collector.flush();
  }
  sampler.close();
}

}  // namespace

void run_attached(const SessionContext& context, std::unique_ptr<TargetFinder> finder) {
  const RecordOptions& options = context.options;
  OutsideSampler sampler(std::move(finder), context.collector, options);
  context.on_started();
  // Someone who attaches to a process that does nothing wants to know why, and now.
  constexpr int64_t kPatience = 300 * kMillisecond;
  int64_t idle_check_ns = options.on_idle ? now_ns() + kPatience : INT64_MAX;
  sample_until(context.collector, sampler, options.duration_s, [&](int64_t deadline) {
    context.signals.wait(deadline);
    context.signals.relay_to(0);
    if (now_ns() >= idle_check_ns) {
      idle_check_ns = INT64_MAX;
      if (sampler.cpu_ns() < kPatience / 100) options.on_idle(sample_briefly(*options.pid, "wall", 0.002));
    }
    return !context.signals.was_asked_to_stop();
  });
}

std::string name_if_attachable(int pid) {
  const std::unique_ptr<TargetFinder> finder = make_target_finder();
  finder->follow(pid);
  return finder->name_of(pid);
}

Profile sample_briefly(int pid, const std::string& mode, double seconds) {
  Collector collector;
  collector.profile().recording.mode = mode;
  OutsideSampler sampler(make_target_finder(), collector, {.mode = mode, .rate_hz = 1000});
  sampler.finder().follow(pid);
  sample_until(collector, sampler, seconds, [](int64_t deadline) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(deadline - now_ns()));
    return true;
  });
  return collector.take_named_profile();
}

}  // namespace dwell
