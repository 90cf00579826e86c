#include <gmock/gmock.h>

#include <sstream>

#include "base/text.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {

using testing::HasSubstr;

void expect_one_line(const Outcome& outcome, int status, const std::string& cause) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

TEST(RecordUsage, AProgramThatCannotRunLeavesNoFileAndHarmsNone) {
  const Sandbox box;
  box.check(
      "echo earlier > kept; echo true > plain; printf '#!/no/such\\n' > script; printf '\\0\\1' > junk; chmod +x "
      "script junk");
  expect_one_line(box.run("dwell -- no-such-program"), 127, "no-such-program");
  expect_one_line(box.run("dwell -- ./plain"), 126, "Permission denied");
  expect_one_line(box.run("dwell -- /"), 126, "directory");
  expect_one_line(box.run("dwell -- ./junk"), 126, "format");
  expect_one_line(box.run("dwell -o kept -- ./script"), 127, "./script");
  EXPECT_EQ(box.check("ls; cat kept"), "junk\nkept\nplain\nscript\nearlier\n");
}

TEST(RecordUsage, TheOutputIsCheckedBeforeTheProgramRuns) {
  const Sandbox box;
  expect_one_line(box.run("dwell -o missing/out.dwell -- touch ran"), 125, "missing/out.dwell");
  expect_one_line(box.run("dwell -o . -- touch ran"), 125, "directory");
  if (access("/dev/full", W_OK) == 0) expect_one_line(box.run("dwell -o /dev/full -- touch ran"), 125, "No space");
  EXPECT_EQ(box.check("ls"), "");
}

TEST(RecordUsage, TheProgramKeepsItsStreamsArgumentsAndStatus) {
  const Outcome outcome =
      Sandbox().run(R"(echo in | dwell -q -- sh -c 'cat; echo "$@"; echo err >&2; exit 3' sh -o -- '' '[a,b]' --help)");
  EXPECT_EQ(outcome.out, "in\n-o --  [a,b] --help\n");
  EXPECT_EQ(outcome.err, "err\n");
  EXPECT_EQ(outcome.status, 3);
}

TEST(RecordUsage, AScriptWithoutAnInterpreterLineRuns) {
  EXPECT_EQ(Sandbox().check("echo 'echo ran $1' > script; chmod +x script; dwell -q -- ./script well"), "ran well\n");
}

TEST(RecordUsage, FilesAreNumberedAndNeverOverwritten) {
  EXPECT_EQ(
      Sandbox().check("dwell -q -- true; dwell record -q true; touch true.9.dwell; dwell -q -- true; LC_ALL=C ls"),
      "true.1.dwell\ntrue.10.dwell\ntrue.2.dwell\ntrue.9.dwell\n");
}

TEST(RecordUsage, MistakesAreNamed) {
  const Sandbox box;
  expect_one_line(box.run("dwell reprot"), 2, "did you mean 'report'");
  expect_one_line(box.run("dwell sh"), 2, "dwell -- sh");
  expect_one_line(box.run("dwell --rpeat 3 -- true"), 2, "did you mean '--repeat'");
  expect_one_line(box.run("dwell --rate 0 -- true"), 2, "--rate takes a number");
  expect_one_line(box.run("dwell --mode fast -- true"), 2, "cpu, wall");
  expect_one_line(box.run("dwell --duration 1 -- true"), 2, "--pid");
  expect_one_line(box.run("dwell record"), 2, "needs a program");
  expect_one_line(box.run("echo 'no profile' > notes.txt; dwell report notes.txt"), 2, "notes.txt");
}

TEST(RecordUsage, WorksFromAFolderWithASpace) {
  const Sandbox box;
  box.check("mkdir 'a b'; cd " + shell_quoted(build_path("")) + "; cp -r bin lib libexec \"$OLDPWD/a b\"");
  EXPECT_THAT(box.check("'a b/bin/dwell' -q -- sh -c 'sleep 0; true'; dwell report --view threads"),
              HasSubstr("sleep"));
}

TEST(Help, EveryCommandHasAnExample) {
  const Sandbox box;
  std::istringstream names(box.check(R"(dwell --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')"));
  int count = 0;
  for (std::string name; names >> name; ++count)
    EXPECT_THAT(box.check("dwell " + name + " --help"), HasSubstr("Examples:\n  dwell "));
  EXPECT_GE(count, 12);
}

}  // namespace dwell::test
