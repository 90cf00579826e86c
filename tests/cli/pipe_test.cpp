#include <gmock/gmock.h>

#include <csignal>

#include "support/sandbox.h"

namespace dwell::test {

// Descriptor 4 is then a pipe whose reader has left, as `head` does, but with no race.
constexpr const char* kClosePipe = "rm -f pipe; mkfifo pipe; exec 3<> pipe 4> pipe 3<&-\n";

TEST(IntoHead, EveryCommandEndsQuietly) {
  const Sandbox box;
  box.write("spin.c", "int main(void) { for (volatile int count = 0; count < 30000000; ++count) continue; }\n");
  box.check("gcc -g spin.c -o spin; dwell -q -- ./spin; dwell -q -- ./spin");
  std::vector<std::string> commands = {"--help",
                                       "--version",
                                       "--generate man",
                                       "report --help",
                                       "report --json",
                                       "annotate main",
                                       "annotate main --asm",
                                       "view --no-source -o -",
                                       "diff",
                                       "diff --json",
                                       "merge spin.1.dwell spin.2.dwell -o -",
                                       "inspect spin",
                                       "inspect spin --json",
                                       "symbolize spin 0x1130",
                                       "doctor"};
  for (const char* view : {"summary", "top", "tree", "callers", "graph", "lines", "threads", "modules"})
    commands.push_back(std::string("report --view ") + view);
  for (const char* format : {"folded", "pprof", "callgrind", "speedscope", "firefox", "svg", "dot", "dwell"})
    commands.push_back(std::string("export --format ") + format);
  for (const std::string& command : commands) {
    const Outcome outcome = box.run(kClosePipe + ("env --default-signal=PIPE dwell " + command) + " >&4; exit $?");
    EXPECT_EQ(outcome.status, 128 + SIGPIPE) << command;
    EXPECT_EQ(outcome.err, "") << command;
  }
}

TEST(IntoHead, ARecordingKeepsItsFileAndTheProgramsStatus) {
  const Sandbox box;
  EXPECT_EQ(box.run(std::string(kClosePipe) + "env --default-signal=PIPE dwell -- sh -c 'exit 3' 2>&4").status, 3);
  EXPECT_THAT(box.check("dwell report --json sh.1.dwell"), testing::ContainsRegex("\"cut_short\": ?false"));

  const Outcome outcome = box.run("env --default-signal=PIPE dwell -q -- yes | head -1; exit ${PIPESTATUS[0]}");
  EXPECT_EQ(outcome.out, "y\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
}

}  // namespace dwell::test
