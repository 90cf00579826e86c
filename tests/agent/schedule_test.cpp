#include "agent/schedule.h"

#include <gtest/gtest.h>

#include <array>

namespace dwell::test {

constexpr int64_t kGap = 1'000'000;

// A thread that alternates between its own code and one system call.
struct Pattern {
  int64_t user_ns;
  int64_t call_ns;
  int64_t life_ns;
};

class ScheduleTest : public testing::TestWithParam<Pattern> {};

void expect_unbiased(const Pattern& pattern, bool waits) {
  const auto [user_ns, call_ns, life_ns] = pattern;
  const int64_t cycle = user_ns + call_ns;
  constexpr int64_t kAllTime = 200'000 * kGap;
  std::array<double, 2> weights = {};
  for (int64_t seed = 0; seed < kAllTime / life_ns; ++seed) {
    agent::Schedule schedule;
    int64_t period = schedule.start(0, kGap, seed);
    for (int64_t due = period; due < life_ns;) {
      const bool in_call = due % cycle >= user_ns;
      if (in_call && !waits) {
        due += period;
        continue;
      }
      const int64_t now = in_call ? (due / cycle + 1) * cycle : due;
      const agent::Schedule::Share share = schedule.on_timer(now, kGap, waits);
      weights[1] += share.earlier;
      weights[in_call || !share.at_point ? 1 : 0] += share.latest;
      if (share.new_period) period = *share.new_period;
      due = share.new_period ? now + period : due + ((now - due) / period + 1) * period;
    }
    if (!waits) weights[1] += schedule.take_missed(life_ns + 50'000);
  }
  EXPECT_NEAR((weights[0] + weights[1]) / kAllTime, 1, 0.02);
  EXPECT_NEAR(weights[1] / (weights[0] + weights[1]), 1.0 * call_ns / cycle, 0.01);
}

TEST_P(ScheduleTest, WeightsAreUnbiasedWhenSignalsWait) { expect_unbiased(GetParam(), true); }
TEST_P(ScheduleTest, WeightsAreUnbiasedWhenSignalsAreLost) { expect_unbiased(GetParam(), false); }

INSTANTIATE_TEST_SUITE_P(
    Patterns, ScheduleTest,
    testing::Values(Pattern{kGap, kGap, 1000 * kGap}, Pattern{kGap * 3 / 10, kGap * 7 / 10, 1000 * kGap},
                    Pattern{kGap / 2, 10 * kGap, 1050 * kGap}, Pattern{4 * kGap, kGap / 25, 1010 * kGap},
                    Pattern{kGap / 2, kGap * 3 / 2, 2 * kGap}, Pattern{kGap / 10, kGap / 10, kGap * 2 / 5}));

}  // namespace dwell::test
