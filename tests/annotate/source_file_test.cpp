#include "report/annotate/source_file.h"

#include <gmock/gmock.h>

#include "support/sandbox.h"

namespace dwell {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

SourceFile source_at(const std::string& path, const std::vector<std::string>& folders = {}, Module module = {}) {
  Profile profile;
  return load_source(profile, {kNone, profile.add_file(path), 1, profile.add_module(std::move(module))}, folders);
}

TEST(SourceFile, SplitsLinesWhateverTheirEnds) {
  const test::Sandbox sandbox;
  sandbox.write("a.c", "one\r\n\ntwo \xe9\nlast");
  EXPECT_THAT(source_at(sandbox.path("a.c")).lines, ElementsAre("one", "", "two \xe9", "last"));
}

TEST(SourceFile, TakesTheLongestEndOfThePathThatAFolderHas) {
  const test::Sandbox sandbox;
  sandbox.check("mkdir -p one two/lib && echo wrong > one/a.c && echo right > two/lib/a.c");
  EXPECT_THAT(source_at("/gone/lib/a.c", {sandbox.path("one"), sandbox.path("two")}).lines, ElementsAre("right"));
  EXPECT_THAT(source_at("/gone/lib/a.c").problem, HasSubstr("/gone/lib/a.c is missing"));
}

TEST(SourceFile, FindsTheCopyThatDuneCompiled) {
  const test::Sandbox sandbox;
  sandbox.check("mkdir -p _build/default/lib && echo compiled > _build/default/lib/a.ml");
  const Module program = {.path = sandbox.path("_build/default/bin/main.exe")};
  EXPECT_THAT(source_at("/workspace_root/lib/a.ml", {}, program).lines, ElementsAre("compiled"));
  sandbox.check("mkdir lib && echo edited > lib/a.ml");
  const SourceFile source = source_at("/workspace_root/lib/a.ml", {}, program);
  EXPECT_THAT(source.lines, ElementsAre("compiled"));
  EXPECT_EQ(source.path, sandbox.path("lib/a.ml"));
}

TEST(SourceFile, KnowsOneThatEndsTooSoon) {
  const test::Sandbox sandbox;
  sandbox.write("a.c", "");
  EXPECT_THAT(source_at(sandbox.path("a.c")).problem, HasSubstr("has changed since the build, by its length"));
}

TEST(SourceFile, ReadsOnlyRegularTextOfASourceFilesSize) {
  const test::Sandbox sandbox;
  sandbox.check("mkfifo pipe.c && printf 'a\\0b' > binary.c && truncate -s 33M huge.c");
  EXPECT_THAT(source_at(sandbox.path("pipe.c")).problem, HasSubstr("missing"));
  EXPECT_THAT(source_at(sandbox.path("binary.c")).problem, HasSubstr("is not text"));
  EXPECT_THAT(source_at(sandbox.path("huge.c")).problem, HasSubstr("over 32 MiB"));
}

TEST(Excerpt, JoinsNearLinesAndSkipsLongStretches) {
  const SourceFile source = {.id = 1, .lines = std::vector<std::string>(102)};
  EXPECT_THAT(excerpt(source, {.file = 1, .line = 10}, {18, 101, 500}),
              ElementsAre(10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 98, 99, 100, 101, 102, 500));
  EXPECT_THAT(excerpt(source, {.file = 2, .line = 50}, {0, 2}), ElementsAre(0, 1, 2, 3, 4, 5));
}

}  // namespace
}  // namespace dwell
