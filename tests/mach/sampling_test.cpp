#include <gmock/gmock.h>

#include "mach/mach_sandbox.h"

namespace dwell::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TEST_F(FakeMac, SamplesALaunchedProgram) {
  const Outcome outcome = run("FAKE_REFUSE=task_for_pid $record cpu out.dwell ./program shares");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  ASSERT_EQ(parse_folded(outcome.out).size(), 4U);
  expect_true_shares(outcome.out);
  EXPECT_NEAR(total_of(stacks_), total_of(parse_folded(outcome.out)), 0.15 * total_of(stacks_));
  EXPECT_LT(share_of(stacks_, "[incomplete]"), 2);

  // From both kinds of root, through a library that has no file, and into one that is loaded late.
  std::string recursion = "start;program_main;shares";
  for (int depth = 0; depth <= 700; ++depth) recursion += ";heavy";
  EXPECT_EQ(share_of(stacks_, recursion + ";spin"), share_of(stacks_, "heavy;spin"));
  EXPECT_EQ(share_of(stacks_, "thread_start;worker;spin"), share_of(stacks_, "worker;spin"));
  EXPECT_EQ(share_of(stacks_, "shares;call_back;light;spin"), share_of(stacks_, "light;spin"));
  // On a busy machine, many of its samples fall in the system call that it makes between rounds.
  EXPECT_GT(share_of(stacks_, "late;spin;in_plugin"), 1);
  EXPECT_THAT(profile_.threads, testing::Contains(testing::Field(&Thread::name, "helper")));
}

TEST_F(FakeMac, SeesWaitingInWallMode) {
  ASSERT_EQ(run("$record wall out.dwell ./program shares").status, 0);
  EXPECT_EQ(profile_.metrics.front().name, "wall");
  // A sleep lasts longer than it asks for on a busy machine, and may begin before the first look.
  EXPECT_GT(share_of(stacks_, "thread_start;sleeper;sleep_ms") / 100 * total_of(stacks_), 400e6);
  EXPECT_THAT(profile_.samples, testing::Contains(testing::Field(&Sample::waiting, true)));
}

TEST_F(FakeMac, FollowsForkExecAndSpawn) {
  const Outcome outcome = run("FAKE_REFUSE=task_for_pid $record cpu out.dwell ./program family");
  ASSERT_EQ(parse_folded(outcome.out).size(), 3U) << outcome.err;
  expect_true_shares(outcome.out);
}

TEST_F(FakeMac, AttachesToAProcessAndItsChildren) {
  const Outcome outcome =
      run("dyld family >truth & until grep -q '^70000000' /proc/$!/maps; do sleep 0.01; done\n"
          "sleep 0.05; $record cpu out.dwell --pid $!; wait $!");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const char* function : {"forked", "replaced", "light"}) EXPECT_GT(share_of(stacks_, function), 10) << function;
}

TEST_F(FakeMac, BearsThreadsThatEndInTheMiddleOfASample) {
  const Outcome outcome = run("FAKE_SLOW=1 FAKE_FLAKY=1 $record cpu out.dwell ./program churn");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, ContainsRegex("ended_threads=[1-9]"));
  EXPECT_GT(share_of(stacks_, "churn;light;spin"), 20);
}

TEST_F(FakeMac, BearsAProgramThatIsKilledWhileSuspended) {
  EXPECT_EQ(run("FAKE_KILL=target $record cpu out.dwell ./program shares").status, 128 + 9);
  EXPECT_GT(share_of(stacks_, "spin"), 0);
}

TEST_F(FakeMac, LeavesTheProgramRunningIfKilledInASuspension) {
  const Outcome outcome = run("{ FAKE_KILL=self $record cpu cut.dwell ./program light; echo status $?; } | cat");
  EXPECT_THAT(outcome.out, HasSubstr("status 137"));
  EXPECT_THAT(outcome.out, HasSubstr("light "));
}

TEST_F(FakeMac, KeepsTheTimeAndTheStatusWhenCallsAreRefused) {
  for (const std::string call : {"task_suspend2", "task_info", "vm_read", "vm_read_overwrite"}) {
    EXPECT_EQ(run("FAKE_REFUSE=" + call + " $record cpu out.dwell ./program light").status, 7) << call;
    EXPECT_GT(share_of(stacks_, "[incomplete]") + share_of(stacks_, "[unsampled]"), 99) << call;
    EXPECT_GT(total_of(stacks_), 290e6) << call;
  }
}

TEST_F(FakeMac, RefusesOtherModesInOneLine) {
  const Outcome outcome = run("$record calls out.dwell ./program light");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              testing::StartsWith("dwell: --mode calls needs Linux; on macOS there are cpu, wall and alloc\nrights"));
}

}  // namespace
}  // namespace dwell::test
