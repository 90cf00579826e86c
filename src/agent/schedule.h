#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "agent/random.h"

namespace dwell::agent {

// Decides when a thread is sampled and what each sample weighs. All times are on the thread's CPU clock.
//
// The timer fires at a row of points that does not depend on what the thread does, and each point weighs the time
// nearer to it than to its neighbours. So the weights add up to the clock, and stay unbiased while the rate changes.
// A signal may come late, after a long system call: it then takes all the points that have passed. Weighing it by the
// time since the last signal instead would give that call the end of the code before it.
class Schedule {
 public:
  struct Share {
    int64_t latest = 0;    // The weight of the points that raised this signal.
    int64_t earlier = 0;   // That of the points before it, whose signals were lost.
    bool at_point = true;  // False if the signal is only an echo of the first delay, which the timer repeats.
    std::optional<int64_t> new_period;
  };

  // Begins at a random phase, as if the points had always been there. Returns the timer's first period.
  int64_t start(int64_t now, int64_t mean_gap, uint64_t seed) {
    random_ = Random(seed);
    // A random moment is likelier to fall in a long gap than in a short one.
    do {
      period_ = jittered(mean_gap);
    } while (random_.below(mean_gap * 3 / 2) > period_);
    const int64_t delay = std::max(random_.below(period_), kShortestPeriod);
    origin_ = now + delay - period_;
    accounted_ = origin_ + period_ / 2;
    is_entering_ = true;
    return delay;
  }

  // For the timer's own signal. One that `waits` is held through a system call; any other is lost there.
  Share on_timer(int64_t now, int64_t mean_gap, bool waits) {
    // The timer's clock and the thread's can drift apart, so a signal may seem early.
    const int64_t passed = std::max<int64_t>(1, (now - origin_ + kLatency / 2) / period_);
    // Setting the timer costs as much as the rest of a sample, so a period serves a few times.
    const bool renews = is_entering_ || ++signals_at_period_ == kSignalsPerPeriod || period_ < mean_gap / 4;
    // A new period counts from the point that raised the signal. To count from a later moment, when it came, would tie
    // the points to the ends of system calls.
    origin_ = std::min(now, origin_ + period_ * (renews && waits ? 1 : passed));
    const bool on_time = now - origin_ < kLatency;
    Share share = {.at_point = on_time || !is_entering_};
    if (!waits && passed > 1) share.earlier = account_to(origin_ - period_ / 2);
    if (renews) {
      signals_at_period_ = 0;
      period_ = jittered(mean_gap);
      origin_ += (now - origin_) / period_ * period_;
      is_entering_ = !on_time;
      share.new_period = on_time ? period_ : std::max(origin_ + period_ - now, kShortestPeriod);
    }
    share.latest = account_to(origin_ + period_ / 2);
    if (renews) origin_ = now + *share.new_period - period_;
    return share;
  }

  // Takes a long pause for a sample out of the row, so that the code after it does not gain its time. Returns the
  // timer's period, to be set anew, or nothing if the timer is best left alone.
  std::optional<int64_t> skip_pause(int64_t start, int64_t end) {
    if (is_entering_ || start - origin_ >= kLatency) return std::nullopt;
    accounted_ += end - start;
    origin_ = end;
    return period_;
  }

  // The weight of the points whose signal should have come by now, and has not.
  int64_t take_missed(int64_t now) {
    const int64_t missed = (now - origin_ - kLatency) / period_;
    if (missed <= 0) return 0;
    origin_ += missed * period_;
    return account_to(origin_ + period_ / 2);
  }

  // For a thread without a timer, these give all the time that passes.
  void account_from(int64_t now) { accounted_ = now; }
  int64_t account_to(int64_t boundary) {
    const int64_t weight = std::max<int64_t>(0, boundary - accounted_);
    accounted_ += weight;
    return weight;
  }

 private:
  static constexpr int64_t kShortestPeriod = 30'000;
  static constexpr int64_t kLatency = 50'000;
  static constexpr int kSignalsPerPeriod = 4;

  int64_t jittered(int64_t mean) { return std::max(mean / 2 + random_.below(mean), kShortestPeriod); }

  Random random_;
  int64_t period_ = 1;
  int64_t origin_ = 0;  // The timer fires at whole periods from here.
  int64_t accounted_ = 0;
  int signals_at_period_ = 0;
  bool is_entering_ = false;  // The timer is set to reach the next point, not to the period.
};

}  // namespace dwell::agent
