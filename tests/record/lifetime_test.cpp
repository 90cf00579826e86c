// Signals to dwell, and files that change under it.

#include <gmock/gmock.h>

#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

class Lifetime : public testing::Test {
 protected:
  void SetUp() override { box.build("processes.c"); }

  // With job control, so that dwell leads a process group and does not ignore SIGINT.
  std::string interrupt(const std::string& how) const {
    return box
        .run(std::string("set -m; dwell -q -- ./processes counts_interrupts &\n") + kAwaitReady + how + "; wait -f $!")
        .out;
  }

  Workload box;
};

TEST_F(Lifetime, CtrlCReachesTheProgramOnce) {
  EXPECT_EQ(interrupt("kill -INT -- -$!"), "1\n");
  EXPECT_NEAR(1.0 * weight_of(box.newest_profile(), "work") / box.truth().at("work"), 1, 0.1);
}

TEST_F(Lifetime, ASignalToDwellAloneIsPassedOn) { EXPECT_EQ(interrupt("kill -INT $!"), "1\n"); }

TEST_F(Lifetime, TheProgramsDeathByCtrlCKeepsTheProfile) {
  const Outcome outcome =
      box.run("set -m; dwell -q -- sh -c './processes changes_folder; kill -INT 0; sleep 10' & wait $!");
  EXPECT_EQ(outcome.status, 130);
  EXPECT_GT(share_of(box.newest_profile(), "work"), 80);
}

TEST_F(Lifetime, JobControlStopsAndContinuesBoth) {
  EXPECT_EQ(interrupt("kill -TSTP -- -$!; wait $!; echo $?; kill -CONT -- -$!; sleep 0.1; kill -INT $!"), "148\n1\n");
}

TEST_F(Lifetime, AKilledRecorderLeavesAFileAndTheProgram) {
  EXPECT_EQ(box.run("dwell -q -- ./processes outlives_recorder").status, 137);
  EXPECT_EQ(box.check("for i in {1..1000}; do [ -e after ] && break; sleep 0.01; done; cat after"), "alive\n");
  EXPECT_NEAR(1.0 * weight_of(box.newest_profile(), "work") / box.truth().at("work"), 1, 0.05);
  EXPECT_THAT(box.check("dwell report"), HasSubstr("cut short"));
}

TEST_F(Lifetime, NamesOutlastARebuildDuringTheRun) {
  box.build("shares.c");
  EXPECT_GT(share_of(box.profile("dwell -q -- sh -c './processes changes_folder; mv shares processes'"), "work"), 80);
}

TEST_F(Lifetime, AFileOverwrittenInPlaceGivesNoWrongNames) {
  box.build("processes.c", "-Dwork=renamed_part && mv processes other");
  box.build("processes.c");
  const Folded stacks = box.profile("dwell -q -- sh -c './processes changes_folder; cat other > processes'");
  EXPECT_EQ(share_of(stacks, "renamed_part"), 0);
  EXPECT_GT(total_of(stacks), box.truth().at("work") * 9 / 10);
}

TEST_F(Lifetime, TimeBehindAnUnseenMaskIsNotBlamedOnOtherCode) {
  box.build("signals.c");
  const Folded stacks = box.profile("dwell -q -- ./signals hidden_mask");
  EXPECT_NEAR(share_of(stacks, "[signals blocked]"), 50, 5);
}

}  // namespace dwell::test
