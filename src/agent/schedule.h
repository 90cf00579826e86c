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
    int64_t latest = 0;   // The weight of the last point passed.
    int64_t earlier = 0;  // That of the points before it.
    std::optional<int64_t> new_period;
  };

  // Begins at a random phase, as if the points had always been there. Returns the timer's first period.
  int64_t start(int64_t now, int64_t mean_gap, uint64_t seed) {
    random_ = Random(seed);
    const int64_t gap = jittered(mean_gap);
    period_ = std::max(random_.below(gap), kShortestPeriod);
    origin_ = now;
    accounted_ = now + period_ - gap / 2;
    points_at_period_ = kLongestRun;
    return period_;
  }

  // For the timer's own signal.
  Share on_timer(int64_t now, int64_t mean_gap) {
    // The timer's clock and the thread's can drift apart, so a signal may seem early.
    const int64_t point =
        std::min(now, origin_ + period_ * std::max<int64_t>(1, (now - origin_ + kLatency / 2) / period_));
    Share share;
    if (point - origin_ > period_ * 3 / 2) share.earlier = account_to(point - period_ / 2);
    origin_ = point;

    // Setting the timer costs as much as the rest of a sample, so a period serves a few times. Restarting it after
    // a late signal would tie the points to the ends of system calls.
    const bool on_time = now - point < kLatency;
    if (++points_at_period_ >= (on_time ? kShortestRun : kLongestRun) || period_ < mean_gap / 4) {
      share.new_period = period_ = jittered(mean_gap);
      points_at_period_ = 0;
      origin_ = now;
    }
    share.latest = account_to(point + period_ / 2);
    return share;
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
  static constexpr int kShortestRun = 4;
  static constexpr int kLongestRun = 16;

  int64_t jittered(int64_t mean) { return std::max(mean / 2 + random_.below(mean), kShortestPeriod); }

  Random random_;
  int64_t period_ = 1;
  int64_t origin_ = 0;  // The timer fires at whole periods from here.
  int64_t accounted_ = 0;
  int points_at_period_ = 0;
};

}  // namespace dwell::agent
