#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/ocaml.h"
#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

// Shell code that starts `command` in the background, with its id in $target and its output in a file, until `then`
// ends.
std::string with_target(const std::string& command, const std::string& then) {
  return fmt::format("{} > output & target=$!\ntrap 'kill -9 $target 2> /dev/null || true' EXIT\n{}{}\n", command,
                     kAwaitReady, then);
}

class Outside : public testing::Test {
 protected:
  void SetUp() override { box.build("blocking.c"); }

  void expect_wall_shares(const Folded& stacks) const {
    box.expect_true_shares(stacks, 3);
    EXPECT_GE(share_of(stacks, "main"), 98.5) << box.check("dwell report --view tree");
    EXPECT_EQ(box.read("output"), "0\n");
  }

  Workload box;
};

TEST_F(Outside, WallSharesWhenLaunched) {
  expect_wall_shares(box.profile("dwell -q --mode wall -- ./blocking cycle > output"));
  EXPECT_THAT(box.check("dwell report"), testing::AllOf(HasSubstr("waiting"), HasSubstr("epoll_wait")));
  EXPECT_NEAR(total_of(parse_folded(box.check("dwell export --format folded --from 1 --to 2"))) / 1e9, 1, 0.1);
}

TEST_F(Outside, WallSharesWhenAttachedToAnUnoptimisedBuild) {
  box.build("blocking.c", "-O0 -fno-omit-frame-pointer");
  expect_wall_shares(box.profile(with_target("./blocking cycle", "dwell record -q --mode wall --pid $target")));
}

TEST_F(Outside, BlockingCallsReturnAsTheyWouldAlone) {
  EXPECT_EQ(box.check(box.unprivileged() + "dwell -q --mode wall --rate 5000 -- ./blocking many_calls"),
            "0 0 0 0 0 0 0 0 ");
}

TEST_F(Outside, AStaticProgram) {
  box.build("shares.c", "-static");
  const Folded stacks = box.profile("dwell -q -- ./shares callers");
  box.expect_true_shares(stacks, 4);
  EXPECT_GE(share_of(stacks, "main"), 99);
}

TEST_F(Outside, AStaticProgramOnABusyMachine) {
  if (box.run("printf '6.12\\n%s\\n' $(uname -r) | sort -VC").status != 0) GTEST_SKIP() << "needs Linux 6.12";
  box.build("shares.c", "-static");
  const Folded stacks = box.profile(R"(
      for core in $(seq $(nproc)); do timeout 60 sh -c 'while :; do :; done' & done
      trap 'kill $(jobs -p)' EXIT; dwell -q -- ./shares callers)");
  // Its cycle is about one tick long, and looks that waited for the tick were over 20 points off. It is often switched
  // out where it reads its clock, between the parts, so only their proportions are checked.
  const Folded truth = box.truth();
  Folded measured;
  for (const auto& [name, ns] : truth) measured[name] = weight_of(stacks, name);
  EXPECT_NEAR(share_of(measured, "costly_caller"), share_of(truth, "costly_caller"), 10);
}

TEST_F(Outside, WaitingForAProcessorIsNotRunning) {
  box.build("shares.c", "-static");
  const Folded stacks = box.profile("dwell -q -- ./shares crowded");
  // By time on the wall clock it would be 14%.
  const double first = weight_of(stacks, "first");
  EXPECT_NEAR(100 * first / (first + weight_of(stacks, "second")), share_of(box.truth(), "first"), 12);
}

TEST_F(Outside, StaticAndMuslChildrenOfAShell) {
  box.build("blocking.c", "-static");
  box.check("musl-gcc -O2 -DTRUTH_FILE='\"truth\"' blocking.c -o musl");
  const Folded stacks = box.profile("dwell -q -- sh -c './blocking just_works; ./musl just_works; true'");
  EXPECT_NEAR(1.0 * weight_of(stacks, "work") / box.truth().at("work"), 1, 0.1);
  EXPECT_GE(share_of(stacks, "main"), 90);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 5) << box.check("dwell report --view tree");
}

TEST_F(Outside, OCamlWithEffects) {
  const auto setup = ocaml_setup("5");
  DWELL_REQUIRE(setup, "OCaml 5");
  box.build_ocaml(*setup, "mixed_stubs.c mixed.ml fibers.ml");
  const Folded stacks = box.profile(with_target("./program", "dwell record -q --pid $target"));
  box.expect_true_shares(stacks, 4);
  EXPECT_GE(share_of(stacks, "main"), 99);
}

TEST_F(Outside, FollowsNewThreadsAndChildrenOfADeletedProgram) {
  const std::string user = box.unprivileged();
  const Folded stacks = box.profile(with_target(
      user + "./blocking grows", "rm blocking; " + user + "dwell record -q -o attached.dwell --pid $target"));
  EXPECT_NEAR(1.0 * weight_of(stacks, "work") / box.truth().at("work"), 1, 0.1);
}

TEST_F(Outside, FindsFilesInAnotherMountNamespace) {
  if (box.run("unshare --mount true").status != 0) GTEST_SKIP() << "needs to make a mount namespace";
  const Folded stacks = box.profile(with_target(
      "unshare --mount sh -c 'mkdir inner; mount -t tmpfs none inner; mv blocking inner; exec inner/blocking hangs'",
      "dwell record -q --mode wall --duration 0.1 --pid $target"));
  EXPECT_GT(share_of(stacks, "takes_lock"), 90);
}

TEST_F(Outside, TwoHundredAttachesAndSomeKillsChangeNothing) {
  box.check(with_target("./blocking busy", R"(
      for i in {1..200}; do dwell record -q -o /dev/null --rate 5000 --duration 0.005 --pid $target; done
      for i in {1..20}; do dwell record -q -o /dev/null --rate 10000 --pid $target & sleep 0.0$((RANDOM % 5 + 2)); kill -9 $!; wait $! || true; done
      touch enough; wait $target)"));
  EXPECT_EQ(box.read("output"), "0\n");
}

TEST_F(Outside, JobControlStillWorks) {
  const std::string states = box.check(with_target("./blocking busy", R"(
      dwell record -q --pid $target & recorder=$!
      for i in 1 2 3; do
        sleep 0.1; kill -STOP $target; sleep 0.3; cat /proc/$target/task/*/stat | cut -d' ' -f3 | sort -u
        kill -CONT $target
      done
      touch enough; wait $target; wait $recorder)"));
  EXPECT_EQ(states, "T\nT\nT\n");
}

TEST_F(Outside, SaysWhereAHungProcessIsStuck) {
  const Outcome outcome = box.run(with_target("./blocking hangs", "dwell record --duration 0.8 --pid $target"));
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("takes_lock"), HasSubstr("hangs"), HasSubstr("and 2 more")));
}

TEST_F(Outside, RefusalsNameTheCause) {
  box.build("container.c");
  const auto refusal = [&](const std::string& script) {
    box.check("rm -f ready");
    const Outcome outcome = box.run(with_target("./blocking hangs", script));
    EXPECT_EQ(outcome.status, 125) << outcome.err;
    return outcome.err;
  };
  EXPECT_THAT(refusal("./container ptrace dwell record --pid $target"), HasSubstr("SYS_PTRACE"));
  EXPECT_THAT(refusal("kill -9 $target; wait $target; dwell record --pid $target"), HasSubstr("there is no process"));
  EXPECT_THAT(refusal(R"(strace -o /dev/null -p $target 2> /dev/null &
                         while grep -q 'TracerPid:.0' /proc/$target/status; do sleep 0.01; done
                         dwell record --pid $target)"),
              HasSubstr("already tracing"));
  if (geteuid() == 0) {
    EXPECT_THAT(refusal(box.unprivileged() + "dwell record --pid $target"), HasSubstr("belongs to user 0"));
  }
  EXPECT_EQ(box.run("ls *.dwell").out, "");
}

}  // namespace dwell::test
