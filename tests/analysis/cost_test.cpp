#include "analysis/cost.h"

#include <gtest/gtest.h>

#include <cmath>

#include "support/profile_builder.h"

namespace dwell::test {
namespace {

Cost equal_samples(int count) { return {count * 1000, static_cast<uint64_t>(count), count * 1e6}; }

TEST(Margin, IsTheBinomialOneForEqualWeights) {
  EXPECT_NEAR(share_margin(equal_samples(3000), equal_samples(10'000)), 1.96 * std::sqrt(0.3 * 0.7 / 10'000), 1e-5);
  EXPECT_NEAR(widest_margin(equal_samples(10'000)), 0.0098, 1e-5);
}

TEST(Margin, AllOfAFewSamplesIsNoCertainty) { EXPECT_GT(share_margin(equal_samples(4), equal_samples(4)), 0.25); }

TEST(Margin, IsZeroForWhatWasMeasuredOutright) {
  Profile profile;
  add_milliseconds(profile, "work", 50);
  add_milliseconds(profile, "[kernel]", 50, {.count = 0});
  const Cost whole = whole_cost(profile);
  EXPECT_EQ(whole.samples, 50);
  EXPECT_EQ(share_margin({50'000'000}, whole), 0);
  EXPECT_EQ(share_margin({1}, {2}), 0);
}

// The recorder starts at a high rate and slows down, so weights differ tenfold within one profile.
TEST(Margin, CoversTheTruthNineteenTimesInTwentyWithUnequalWeights) {
  std::mt19937 random(1);
  constexpr int kTrials = 2000;
  int covered = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    Cost part;
    Cost whole;
    for (int sample = 0; sample < 400; ++sample) {
      const int64_t weight = sample < 300 ? 100 : 1000;
      const Cost cost = {weight, 1, static_cast<double>(weight * weight)};
      whole += cost;
      if (random() % 10 < 3) part += cost;
    }
    covered += std::abs(share(part, whole) - 0.3) <= share_margin(part, whole) ? 1 : 0;
  }
  EXPECT_NEAR(static_cast<double>(covered) / kTrials, 0.95, 0.02);
}

}  // namespace
}  // namespace dwell::test
