#include <cmath>

#include "calls/counting.h"
#include "support/folded.h"

namespace dwell::test {
namespace {

using testing::AnyOf;
using testing::HasSubstr;

TEST_F(Calls, SurviveAnyEnding) {
  box_.check("gcc -O2 endings.c -o program");
  for (const auto& [ending, status] : Counts{{"_exit", 3}, {"crash", 139}, {"kill", 137}}) {
    EXPECT_EQ(box_.run("dwell record --mode calls -- ./program " + ending).status, status);
    EXPECT_EQ(read_counted(box_).calls["main>tick"], 1000) << ending;
  }
}

TEST_F(Calls, AddUpOverProcessesAndRuns) {
  box_.check("gcc -O2 endings.c -o program");
  const Counts expected = {{"-- ./program exec", 2000},
                           {"-- ./program system", 2000},
                           {"-- ./program fork", 40'001'000},
                           {"--repeat 3 -- ./program", 3000},
                           {"-- sh -c 'ulimit -v 600000; ./program'", 1000}};
  for (const auto& [arguments, calls] : expected) {
    record(arguments);
    EXPECT_EQ(read_counted(box_).calls["main>tick"], calls) << arguments;
  }
}

TEST_F(Calls, AreCountedInAStrippedProgram) {
  const std::string name = box_.check(R"(gcc -O2 endings.c -o program
      printf 'program+0x%x' 0x$(nm program | awk '$3 == "tick" { print $1 }'); strip program)");
  record("-- ./program");
  EXPECT_EQ(read_counted(box_).calls[name], 1000);
}

TEST_F(Calls, AreCountedOnlyWhereChosen) {
  box_.check(R"(gcc -O2 -shared -fPIC plugin.c -o libfirst.so
                gcc -O2 -shared -fPIC -Dserve=serve_second -Dhelper=helper_second plugin.c -o libsecond.so
                gcc -O2 host.c ./libfirst.so -o program)");
  record("-- ./program");
  Counted counted = read_counted(box_);
  EXPECT_EQ(counted.calls["serve>answer"], 10);
  EXPECT_EQ(counted.calls["serve_second>answer"], 300);
  EXPECT_FALSE(counted.calls.contains("serve"));

  record("--library first --library libsecond.so --library c --library absent -- ./program");
  counted = read_counted(box_);
  EXPECT_EQ(counted.calls["helper"], 11);
  EXPECT_EQ(counted.calls["helper_second"], 303);
  EXPECT_EQ(counted.calls["answer>valloc"], 310);
  EXPECT_THAT(counted.notes, HasSubstr("--library absent matches no library"));

  record("--library second --only '^(helper|answer)' -- ./program");
  counted = read_counted(box_);
  std::erase_if(counted.calls, [](const auto& entry) { return entry.first.find('>') != std::string::npos; });
  EXPECT_EQ(counted.calls, (Counts{{"answer", 310}, {"helper_second", 303}}));

  record("--only valloc -- ./program");
  EXPECT_THAT(read_counted(box_).notes, HasSubstr("--only matches no function"));
}

TEST_F(Calls, RefuseWhatCannotBeCounted) {
  box_.check("gcc -O2 -static endings.c -o program");
  for (const char* arguments : {"-- ./program", "--only '(' -- true"}) {
    const Outcome outcome = box_.run(std::string("dwell record --mode calls ") + arguments);
    EXPECT_EQ(outcome.status, 125);
    EXPECT_THAT(outcome.err, AnyOf(HasSubstr("cannot enter ./program"), HasSubstr("regular expression")));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
  }
}

TEST_F(Calls, SplitTimeAsMeasuredAndShowTheirOwnCostApart) {
  box_.check("gcc -O2 split.c -o program");
  record("-- ./program");
  Counted counted = read_counted(box_);
  EXPECT_EQ(counted.calls["heavy>work"], 400);
  EXPECT_EQ(counted.calls["light>work"], 39'600);
  const double samples = static_cast<double>(counted.samples) * counted.totals["work"] / counted.total;
  EXPECT_NEAR(static_cast<double>(counted.totals["heavy>work"]) / counted.totals["work"], 0.9,
              0.02 + 6 * std::sqrt(0.09 / samples));

  EXPECT_EQ(counted.complete_samples, counted.samples);
  EXPECT_GT(counted.totals["chatter>[dwell: counting calls]"], 0);
  for (const auto& [stack, weight] : parse_folded(box_.check("dwell export --format folded"))) {
    EXPECT_THAT(stack, testing::Not(AnyOf(HasSubstr("[jit]"), HasSubstr("tiny;[dwell"))));
    EXPECT_EQ(stack.ends_with("tiny"), stack.ends_with("main;chatter;tiny")) << stack;
  }
}

}  // namespace
}  // namespace dwell::test
