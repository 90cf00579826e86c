#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <memory>
#include <thread>

#include "agent/heap/byte_sampler.h"
#include "agent/heap/live_table.h"
#include "agent/heap/pace.h"
#include "record/heap/estimate.h"

namespace dwell::agent {
namespace {

TEST(NaturalLog, MatchesTheLibrarys) {
  Random random(1);
  for (int round = 0; round < 10'000; ++round) {
    const double value = std::ldexp(random_fraction(random), -static_cast<int>(random.below(50)));
    ASSERT_NEAR(natural_log(value), std::log(value), 1e-7);
  }
}

TEST(ByteSampler, IsUnbiasedForEverySizeWhileTheGapChanges) {
  constexpr int kRounds = 200'000;
  Random random(2);
  ByteSampler sampler;
  std::map<uint64_t, double> blocks;
  for (int round = 0; round < kRounds; ++round) {
    for (const uint64_t size : {0, 1, 24, 700, 100'000}) {
      if (sampler.passes_over(size)) continue;
      blocks[size] += estimate_of(wire::Heap::kMalloc, size, sampler.gap()).blocks;
      sampler.draw(16 + random.below(100), random);
    }
  }
  ASSERT_EQ(blocks.size(), 5);
  for (const auto& [size, count] : blocks) EXPECT_NEAR(count / kRounds, 1, size > 1 ? 0.015 : 0.08) << size;
}

TEST(Thinning, GivesTheChanceOfTheWiderGap) {
  constexpr int kRounds = 40'000;
  constexpr uint64_t kWords = 100;
  Random random(3);
  double blocks = 0;
  for (int round = 0; round < kRounds; ++round) {
    uint64_t hits = 0;
    for (uint64_t word = 0; word < kWords; ++word) hits += random.below(32) < 8 ? 1 : 0;
    if (survives_thinning(hits, 32, 1000, random))
      blocks += estimate_of(wire::Heap::kOCamlMinor, 8 * kWords, 1000).blocks;
  }
  EXPECT_NEAR(blocks / kRounds, 1, 0.02);
}

TEST(Pace, WidensTheGapOnlyWhileSamplingIsCostly) {
  constexpr uint64_t kLongRun = 1'000'000;
  Pace pace;
  int64_t now = 1;
  const auto run = [&](int samples, double bytes_per_ns, uint64_t depth) {
    for (int sample = 0; sample < samples; ++sample) {
      const uint32_t gap = pace.gap(kLongRun);
      pace.note_sample(now += gap / bytes_per_ns, gap, depth);
    }
    return pace.gap(kLongRun);
  };
  EXPECT_EQ(run(50'000, 1, 20), gap_after(kLongRun));
  // A sample of 300 microseconds in every 3 milliseconds.
  EXPECT_NEAR(run(1000, 1, 12'000), 3e6, 1e5);
  EXPECT_EQ(run(1000, 1, 20), gap_after(kLongRun));
}

TEST(LiveTable, AgreesWithAMapOnEveryThread) {
  const auto table = std::make_unique<LiveTable>();
  const auto exercise = [&](uint64_t thread) {
    Random random(thread);
    std::map<uint64_t, uint64_t> held;
    for (uint64_t number = 1; number < 60'000; ++number) {
      const uint64_t address = 16 * (1 + thread + 3 * random.below(60'000));
      if (const auto known = held.extract(address)) {
        ASSERT_TRUE(table->may_hold(address));
        ASSERT_EQ(table->take(address), known.mapped());
      } else {
        ASSERT_EQ(table->take(address), 0);
        ASSERT_TRUE(table->put(address, held[address] = number));
      }
    }
    for (const auto& [address, number] : held) ASSERT_EQ(table->take(address), number);
  };
  std::thread first(exercise, 1);
  std::thread second(exercise, 2);
  exercise(0);
  first.join();
  second.join();
  for (uint64_t address = 0; address < 16 * 180'000; address += 16) ASSERT_FALSE(table->may_hold(address));
}

TEST(LiveTable, RefusesWhenFullAndKeepsWhatItHas) {
  const auto table = std::make_unique<LiveTable>();
  uint64_t count = 1;
  while (table->put(16 * count, count)) ++count;
  EXPECT_GT(count, 800'000);
  for (uint64_t number = 1; number < count; number += 997) ASSERT_EQ(table->take(16 * number), number);
}

}  // namespace
}  // namespace dwell::agent
