#include <gmock/gmock.h>

#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

TEST(Top, ShowsSelectsPausesAndSavesInATerminal) {
  const Workload box;
  box.build("blocking.c");
  box.check(std::string("./blocking busy > output & target=$!\n") + kAwaitReady + R"sh(
      terminal() { tmux -S "$PWD/tmux" "$@"; }
      trap 'terminal kill-server || true; kill $target || true' EXIT
      await() {
        for i in {1..300}; do terminal capture-pane -p > "$2"; grep -q "$1" "$2" && return; sleep 0.1; done
        cat "$2"; return 1
      }
      terminal -f /dev/null new-session -d -x 100 -y 30 "dwell top --pid $target; echo status \$?; sleep 60"
      await 'Callers of check_self' first
      terminal send-keys p; await paused paused
      terminal send-keys Down; await 'Callers of [^c]' moved
      terminal send-keys s; await 'saved blocking.1.dwell' saved
      terminal send-keys q; await 'status 0' ended
      touch enough; wait $target)sh");
  EXPECT_THAT(box.read("first"), testing::ContainsRegex("[0-9]% +[0-9.]+%  check_self  blocking.c"));
  EXPECT_THAT(box.read("first"), HasSubstr("start_thread"));
  EXPECT_GT(share_of(box.newest_profile(), "check_self"), 50);
  EXPECT_EQ(box.read("output"), "0\n");
}

TEST(Top, NeedsATerminal) {
  const Outcome outcome = Sandbox().run("sleep 10 & dwell top --pid $!; status=$?; kill $!; exit $status");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("needs a terminal"));
}

}  // namespace dwell::test
