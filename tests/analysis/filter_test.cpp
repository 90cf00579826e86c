#include "analysis/filter.h"

#include <gmock/gmock.h>

#include "analysis/merge.h"
#include "base/error.h"
#include "profile/validate.h"
#include "support/folded.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

Profile two_processes() {
  Profile profile;
  profile.metrics = {{"bytes", Unit::kBytes}, {"blocks", Unit::kCount}};
  profile.processes = {{}, {10, "make"}, {110, "cc1"}};
  profile.threads = {{}, {1, 10, "make"}, {2, 110, "cc1"}, {2, 111, "worker"}};
  profile.regions = {{}, {kNone, "build"}, {1, "parse"}, {kNone, "link"}};
  const auto add = [&](const char* frames, Sample sample, int64_t bytes) {
    sample.stack = add_stack(profile, frames);
    profile.add_sample(sample, std::vector<int64_t>{bytes, bytes / 10});
  };
  add("main;a;M.(+|)", {.thread = 1, .time = 0, .region = 1}, 10);
  add("main;b;operator[]", {.thread = 2, .time = 1'000'000'000, .region = 2}, 20);
  add("main;b;a", {.thread = 3, .time = 2'000'000'000, .region = 3, .waiting = true}, 40);
  add("[kernel]", {.thread = 3, .count = 0}, 80);
  return profile;
}

Folded filtered(const Filter& filter) {
  Profile profile = two_processes();
  apply_filter(profile, filter);
  validate(profile);
  return fold(profile);
}

int64_t kept(const Filter& filter) { return total_of(filtered(filter)); }

TEST(Filter, ByFrame) {
  EXPECT_EQ(kept({.focus = "^a$"}), 50);
  EXPECT_EQ(kept({.ignore = "^a$"}), 100);
  EXPECT_EQ(kept({.focus = "^b$", .ignore = "^a$"}), 20);
  EXPECT_EQ(filtered({.focus = "^a$", .hide = "^[ab]$"}), (Folded{{"main", 40}, {"main;M.(+|)", 10}}));
}

TEST(Filter, TakesAPastedNameAsItIs) {
  EXPECT_EQ(kept({.focus = "M.(+|)"}), 10);
  EXPECT_EQ(kept({.focus = "operator[]"}), 20);
  EXPECT_EQ(kept({.ignore = "[kernel]"}), 70);
}

TEST(Filter, ByThreadAndProcess) {
  EXPECT_EQ(kept({.thread = "work"}), 120);
  EXPECT_EQ(kept({.thread = "10"}), 10) << "an id matches whole";
  EXPECT_EQ(kept({.process = "cc1"}), 140);
  EXPECT_EQ(kept({.process = "110"}), 140);
  EXPECT_EQ(kept({.waiting = true}), 40);
}

TEST(Filter, ByTimeFromTheStartUpToTheEnd) {
  EXPECT_EQ(kept({.from_seconds = 1}), 60);
  EXPECT_EQ(kept({.to_seconds = 1}), 10);
  EXPECT_EQ(kept({.from_seconds = 0.5, .to_seconds = 1.5}), 20);
}

TEST(Filter, ByRegionWithThoseInside) {
  EXPECT_EQ(kept({.region = "build"}), 30);
  EXPECT_EQ(kept({.region = "parse"}), 20);
}

TEST(Filter, ChoosesAMetric) { EXPECT_EQ(kept({.metric = "blocks", .thread = "worker"}), 12); }

TEST(Filter, SaysHowMuchIsLeft) {
  Profile profile = two_processes();
  apply_filter(profile, {.thread = "worker"});
  EXPECT_THAT(profile.recording.notes, testing::ElementsAre(testing::HasSubstr("keep 80%")));
}

TEST(Filter, RefusesWhatItCannotAnswer) {
  const auto refusal = [](const char* text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); };
  EXPECT_THAT([] { kept({.focus = "a("}); }, refusal("--focus takes a regular expression"));
  EXPECT_THAT([] { kept({.metric = "cpu"}); }, refusal("it has bytes, blocks"));
  EXPECT_THAT([] { kept({.region = "pars"}); }, refusal("no region 'pars'"));
  EXPECT_THAT([] { kept({.from_seconds = 2, .to_seconds = 1}); }, refusal("before --to"));
  Profile untimed = unfold({{"main", 1}});
  EXPECT_THAT([&] { apply_filter(untimed, {.to_seconds = 1}); }, refusal("no times"));
}

Profile merged(const std::vector<const Profile*>& profiles) {
  ProfileMerger merger;
  for (size_t index = 0; index < profiles.size(); ++index) merger.add(*profiles[index], "host" + std::to_string(index));
  Profile result = merger.finish();
  validate(result);
  return result;
}

TEST(Merge, AddsWeightsAndEachOriginGivesItsProfileBack) {
  std::mt19937 random(5);
  const Profile first = random_profile(random, 5, 40, 6);
  const Profile second = random_profile(random, 8, 40, 6);
  Folded sum = fold(first);
  for (const auto& [stack, weight] : fold(second)) sum[stack] += weight;
  Profile both = merged({&first, &second});
  EXPECT_EQ(fold(both), sum);
  EXPECT_EQ(both.recording.runs, 2);

  Profile again = merged({&both, &first});
  apply_filter(again, {.origin = "host0"});
  EXPECT_EQ(fold(again), fold(first)) << "a second merge keeps the first origins";
  apply_filter(both, {.process = "host1"});
  EXPECT_EQ(fold(both), fold(second));
  EXPECT_EQ(both.recording.runs, 1) << "or a diff would halve it";
}

TEST(Merge, MatchesMetricsAndRegionsByName) {
  Profile first = two_processes();
  first.regions[2].calls = 3;
  Profile second;
  second.metrics = {first.metrics[1], first.metrics[0]};
  second.regions = {{}, {kNone, "link"}, {kNone, "build"}, {2, "parse", 4}};
  second.add_sample({.stack = add_stack(second, "new"), .region = 3}, std::vector<int64_t>{1, 500});
  Profile both = merged({&first, &second});
  EXPECT_EQ(both.regions[2].calls, 7);
  apply_filter(both, {.region = "parse"});
  EXPECT_EQ(fold(both), (Folded{{"main;b;operator[]", 20}, {"new", 500}}));
}

TEST(Merge, RefusesOtherMetrics) {
  const Profile bytes = two_processes();
  const Profile time = unfold({{"main", 1}});
  EXPECT_THAT([&] { merged({&bytes, &time}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("host1, which measures cpu")));
}

}  // namespace
}  // namespace dwell::test
