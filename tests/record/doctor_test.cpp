#include <gmock/gmock.h>

#include "base/text.h"
#include "support/paths.h"
#include "support/workload.h"

namespace dwell::test {

using testing::ContainsRegex;

TEST(Doctor, FindsWhatWorks) {
  const std::string findings = Sandbox().check("dwell doctor");
  for (const std::string subject : {"cpu", "wall", "alloc", "instructions"}) {
    EXPECT_THAT(findings, ContainsRegex("--mode " + subject + " +(works|limited)"));
  }
}

TEST(Doctor, NamesWhatAContainerForbids) {
  const Workload box;
  box.build("container.c");
  const std::string findings = box.check("./container perf ./container ptrace dwell doctor");
  EXPECT_THAT(findings, ContainsRegex("--mode cpu +limited[^\n]*perf_event_paranoid"));
  EXPECT_THAT(findings, ContainsRegex("--pid +fails[^\n]*SYS_PTRACE"));
}

TEST(Demo, PointsAtThePlantedSlowSpot) {
  const Sandbox box;
  const Outcome outcome = box.run("cp " + shell_quoted(source_path("examples/ledger.ml")) +
                                  " . && ocamlopt -g ledger.ml -o ledger && dwell -- ./ledger");
  EXPECT_THAT(outcome.err, ContainsRegex("Ledger.find_balance +ledger.ml:2[0-9]"));
  EXPECT_GT(share_of(parse_folded(box.check("dwell export --format folded")), "Ledger.find_balance"), 50);
}

}  // namespace dwell::test
