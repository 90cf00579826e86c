// The recorder's stack tree starts afresh during a long run. No stack may change by that.

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

#include "formats/read.h"
#include "record/collector.h"
#include "record/stack_builder.h"
#include "support/workload.h"

namespace dwell::test {

TEST(LongRun, TheTreeStaysSmallAndTheFileWhole) {
  const Sandbox box;
  const std::string path = box.path("long.dwell");
  Collector collector(Descriptor(open(path.c_str(), O_WRONLY | O_CREAT, 0600)), path);
  Profile& profile = collector.profile();
  StackBuilder builder;
  const StackKeeper keeper = collector.keep_stacks([&](StackCarrier& carrier) { builder.carry(carrier); });
  std::mt19937 random(1);
  std::string names;
  Folded expected;
  size_t largest = 0;
  for (int sample = 1; sample <= 6000; ++sample) {
    builder.begin(profile, std::min<size_t>(builder.depth(), 5 + random() % 100), StopReason::kRoot);
    for (names.resize(2 * builder.depth()); builder.depth() < 200;) {
      const std::string name(1, static_cast<char>('a' + random() % 4));
      builder.add_callee(profile, {.function = profile.add_function({name})});
      names += name + ";";
    }
    collector.add_time({.stack = builder.stack()}, sample);
    expected[names.substr(0, names.size() - 1)] += sample;
    largest = std::max(largest, profile.stacks().size());
    if (sample % 100 == 0) collector.flush();
  }
  collector.finish();
  const Profile saved = read_profile(path);
  EXPECT_GT(saved.stacks().size(), 3 * Collector::kStacksBetweenRestarts);
  EXPECT_LT(largest, 1.1 * Collector::kStacksBetweenRestarts);
  EXPECT_TRUE(fold(saved) == expected);
}

class Maze : public testing::TestWithParam<const char*> {};

TEST_P(Maze, EveryStackIsOneThatTheProgramHad) {
  const Workload box;
  box.build("maze.c");
  const Folded stacks = box.profile(fmt::format("dwell -q --mode {} --rate 3000 -- ./maze 1200", GetParam()));
  size_t checked = 0;
  for (const auto& [stack, weight] : stacks) {
    for (const auto& [part, entry] : {std::pair(";first", ";main;turn_left;"), {";second", ";main;turn_right;"}}) {
      if (stack.find(part) == std::string::npos || stack.starts_with("[incomplete]")) continue;
      size_t turns = 0;
      for (size_t at = 0; (at = stack.find(";turn_", at + 1)) != std::string::npos;) ++turns;
      ASSERT_TRUE(turns == 200 && stack.starts_with("_start;") && stack.find(entry) != std::string::npos) << stack;
      ++checked;
    }
  }
  EXPECT_GT(checked, 300U);
  if (GetParam() != std::string_view("alloc")) return;
  EXPECT_GT(share_of(parse_folded(box.check("dwell export --format folded --metric live")), "main;keeps_a_block"), 99);
}

INSTANTIATE_TEST_SUITE_P(Modes, Maze, testing::Values("cpu", "wall", "alloc"));

}  // namespace dwell::test
