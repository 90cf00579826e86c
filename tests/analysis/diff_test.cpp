#include "analysis/diff.h"

#include <gmock/gmock.h>

#include <cmath>

#include "analysis/matching.h"
#include "base/error.h"
#include "support/folded.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

Profile paired(const Profile& before, const Profile& after) { return pair_profiles(before, "old", after, "new"); }

Profile exact(const Folded& stacks) {
  Profile profile = unfold(stacks);
  for (Sample& sample : profile.samples) sample.count = 0;
  return profile;
}

std::map<std::string, int64_t> self_changes(const Profile& before, const Profile& after) {
  const Profile both = paired(before, after);
  std::map<std::string, int64_t> changes;
  for (const FunctionChange& change : compare_sides(both).functions) {
    if (change.self.delta() != 0) changes[both.functions()[change.function].name] = change.self.delta();
  }
  return changes;
}

TEST(Matching, IgnoresFilesLinesAndBuilds) {
  Profile before;
  Profile after;
  add_milliseconds(before, "main@a.c:1;f@a.c:10", 5);
  add_milliseconds(after, "main@b.c:7;f@c.c:99", 8);
  EXPECT_EQ(self_changes(before, after), (Folded{{"f", 3'000'000}}));
}

TEST(Matching, PoolsNamesakesThatMoved) {
  EXPECT_EQ(self_changes(exact({{"M.f.(fun):10", 5}, {"M.f.(fun):12", 7}}),
                         exact({{"M.f.(fun):12", 5}, {"M.f.(fun):14", 9}})),
            (Folded{{"M.f.(fun)", 2}}));
  EXPECT_EQ(self_changes(exact({{"libz.so+0x1a40", 5}}), exact({{"libz.so+0x1b80", 5}})), Folded());
  EXPECT_EQ(self_changes(exact({{"ns::f", 5}}), exact({{"ns::f(int)", 5}, {"ns::f(long) const", 1}})),
            (Folded{{"ns::f", 1}}));
}

TEST(Matching, PoolsNamesakesOfWhichOneSideSawOnlyOne) {
  EXPECT_EQ(self_changes(exact({{"step", 5}}), exact({{"step (a.c)", 5}, {"step (b.c)", 1}})), (Folded{{"step", 1}}));
  EXPECT_EQ(self_changes(exact({{"M.(fun)", 5}}), exact({{"M.(fun)#1", 1}, {"M.(fun)#2", 5}})),
            (Folded{{"M.(fun)", 1}}));
}

TEST(Matching, KeepsNamesakesApartWhereItCan) {
  EXPECT_EQ(self_changes(exact({{"M.(fun):1", 5}, {"M.(fun):2", 7}}), exact({{"M.(fun):1", 7}, {"M.(fun):2", 5}})),
            (Folded{{"M.(fun):1", 2}, {"M.(fun):2", -2}}));
  EXPECT_EQ(self_changes(exact({{"f(int)", 5}, {"f(char)", 1}}), exact({{"f(long)", 5}, {"f(char)", 1}})),
            (Folded{{"f(int)", -5}, {"f(long)", 5}}));
  EXPECT_EQ(self_changes(exact({{"M.(+)", 5}}), exact({{"M.(-)", 5}})), (Folded{{"M.(+)", -5}, {"M.(-)", 5}}));
}

TEST(Matching, ComparesOneRunWithOneRun) {
  Profile repeated = exact({{"f", 500}, {"g", 100}});
  repeated.recording.runs = 5;
  EXPECT_EQ(self_changes(exact({{"f", 100}, {"g", 10}}), repeated), (Folded{{"g", 10}}));
}

TEST(Matching, RefusesOtherUnits) {
  const Profile time = unfold({{"f", 1}});
  for (const Metric& metric : {Metric{"bytes", Unit::kBytes}, Metric{"wall", Unit::kNanoseconds}}) {
    Profile other = unfold({{"f", 1}});
    other.metrics = {metric};
    EXPECT_THAT([&] { paired(time, other); }, testing::ThrowsMessage<Error>(testing::HasSubstr("different units")));
  }
}

TEST(Diff, FindsTheCallerUnderWhichAChangeArises) {
  const Profile both = paired(exact({{"main;load;copy", 100}, {"main;save;copy", 900}}),
                              exact({{"main;load;copy", 400}, {"main;save;copy", 880}}));
  const Diff diff = compare_sides(both);
  const std::vector<FunctionId> path = {function_named(both, "main"), function_named(both, "load"),
                                        function_named(both, "copy")};
  EXPECT_EQ(diff.functions[0].path, path);
  EXPECT_EQ(diff.origin, path);
}

TEST(Diff, GatesOnTheTotalOrOnOneFunction) {
  const auto fails = [](const Folded& after, double percent) {
    return has_regression(compare_sides(paired(exact({{"a", 500}, {"b", 500}}), exact(after))), percent);
  };
  EXPECT_TRUE(fails({{"a", 540}, {"b", 540}}, 5));
  EXPECT_TRUE(fails({{"a", 551}, {"b", 400}}, 5)) << "a gain elsewhere hides nothing";
  EXPECT_FALSE(fails({{"a", 550}, {"b", 400}}, 5));
  EXPECT_FALSE(fails({{"a", 500}, {"b", 500}}, 0));
  EXPECT_TRUE(fails({{"a", 500}, {"b", 500}, {"new", 1}}, 0));
}

// A program whose functions' costs fall off as 1/rank, sampled at random moments.
struct SimulatedRun {
  double milliseconds = 0;
  int function_count = 0;
  double period_ms = 1;
  double added_to_one = 0;  // Both are shares of `milliseconds`.
  double added_to_all = 0;

  Profile sample(std::mt19937& random) const {
    Profile profile;
    profile.metrics = {{"cpu", Unit::kNanoseconds}};
    double sum = 0;
    for (int rank = 1; rank <= function_count; ++rank) sum += 1.0 / rank;
    for (int rank = 1; rank <= function_count; ++rank) {
      const double truth = milliseconds * ((1 + added_to_all) / rank / sum + (rank == 1 ? added_to_one : 0));
      const StackId stack = profile.add_frame(kNone, profile.add_named_location(std::to_string(rank)));
      // A tenth of the run is sampled ten times as fast, as the start of a recording is.
      for (const auto& [part, period] : {std::pair(0.1, period_ms / 10), std::pair(0.9, period_ms)}) {
        const uint64_t count = std::poisson_distribution<int>(part * truth / period)(random);
        if (count != 0) profile.add_sample({.stack = stack, .count = count}, std::llround(count * period * 1e6));
      }
    }
    return profile;
  }
};

int count_failures(const SimulatedRun& before, const SimulatedRun& after, double percent, int trials) {
  std::mt19937 random(before.milliseconds + before.function_count);
  int failures = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Profile old_profile = before.sample(random);
    failures += has_regression(compare_sides(paired(old_profile, after.sample(random))), percent) ? 1 : 0;
  }
  testing::Test::RecordProperty(fmt::format("failures_{}ms_{}_functions", before.milliseconds, before.function_count),
                                failures);
  return failures;
}

// A threshold of 0 leaves only the noise test between the sampling and a false alarm.
TEST(DiffSimulation, FalseAlarmsStayUnderOneInAHundred) {
  for (const SimulatedRun& run :
       {SimulatedRun{30, 10}, SimulatedRun{1000, 20}, SimulatedRun{3000, 100}, SimulatedRun{60'000, 30}}) {
    EXPECT_LT(count_failures(run, run, 0, 2000), 20) << run.milliseconds << " ms";
  }
}

TEST(DiffSimulation, FalseAlarmsStayRareBetweenDifferentRates) {
  EXPECT_LT(count_failures({1000, 30, 20}, {1000, 30, 0.2}, 0, 2000), 20);
  EXPECT_LT(count_failures({1001, 30, 0.2}, {1001, 30, 20}, 0, 2000), 20);
}

TEST(DiffSimulation, CatchesATwentyPercentRegression) {
  EXPECT_GE(count_failures({1000, 100}, {1000, 100, 1, 0.2}, 5, 500), 495) << "in one function, in a run of 1 s";
  EXPECT_GE(count_failures({3000, 100}, {3000, 100, 1, 0, 0.2}, 5, 500), 495) << "spread over all, in a run of 3 s";
}

}  // namespace
}  // namespace dwell::test
