#include <gmock/gmock.h>

#include "support/sandbox.h"

namespace dwell::test {

using testing::HasSubstr;

TEST(Progress, IsShownOnATerminalAndErasedBeforeTheAnswer) {
  const Sandbox box;
  // The input stays open until the line has been seen.
  box.write("slow.sh",
            R"({ echo 'main;parse 7'; for i in {1..300}; do grep -q reading seen && break; sleep 0.1; done; } |
                          dwell export - --format folded)");
  box.check("TERM=xterm script -qefc 'bash slow.sh' seen < /dev/null");
  EXPECT_THAT(box.read("seen"), HasSubstr("dwell: reading standard input ("));
  EXPECT_THAT(box.read("seen"), HasSubstr("\r\033[Kmain;parse 7"));
}

TEST(Progress, StaysOutOfLogs) {
  const Outcome outcome = Sandbox().run("{ echo 'a 7'; sleep 1.5; } | TERM=xterm dwell export - --format folded");
  EXPECT_EQ(outcome.out, "a 7\n");
  EXPECT_EQ(outcome.err, "");
}

}  // namespace dwell::test
