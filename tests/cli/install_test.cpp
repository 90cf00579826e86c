#include <gmock/gmock.h>

#include "base/text.h"
#include "support/paths.h"
#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

constexpr const char* kBusyShell = "sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done'";

TEST(Install, ATreeWorksWhenMoved) {
  const Sandbox box;
  box.check("cmake --install " + shell_quoted(build_path("")) + " --prefix first; mv first second");
  EXPECT_THAT(box.check(std::string("second/bin/dwell -q -- ") + kBusyShell + "; second/bin/dwell report --view tree"),
              HasSubstr("__libc_start_main"));
}

// It takes the last commit, so that a file which was never added is missed. Unoptimised, it builds several times
// faster.
TEST(Install, FromACloneThatIsThenDeleted) {
  const Workload box;
  if (box.run("test -e " + shell_quoted(source_path(".git"))).status != 0) GTEST_SKIP() << "needs a git checkout";
  box.check("git clone -q --depth 1 file://" + shell_quoted(source_path("")) + R"( clone
      cmake -G Ninja -S clone -B clone/build -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      cmake --build clone/build --parallel 2
      cmake --install clone/build --prefix "$PWD/installed"
      ocamlopt -g clone/examples/ledger.ml -o ledger
      rm -rf clone)");
  for (const std::string& user : {std::string(), box.unprivileged()}) {
    const std::string dwell = user + "installed/bin/dwell";
    EXPECT_THAT(box.check(dwell + " -- ./ledger 2>&1"),
                testing::AllOf(HasSubstr("Ledger.find_balance"), HasSubstr("polymorphic compare")));
    EXPECT_THAT(box.check(dwell + " --mode alloc -- " + kBusyShell + " 2>&1"), HasSubstr("allocated"));
    EXPECT_THAT(box.check(dwell + " view ledger.1.dwell -o -"), HasSubstr("<script"));
  }
}

TEST(Install, TheDebianPackageWorksAndNamesItsLibraries) {
  const Sandbox box;
  if (box.run("test -e /etc/debian_version").status != 0) GTEST_SKIP() << "needs Debian";
  box.check("cpack -G DEB -B . --config " + shell_quoted(build_path("CPackConfig.cmake")) + "; dpkg-deb -x *.deb root");
  EXPECT_THAT(box.check("dpkg-deb -f *.deb Depends"), testing::AllOf(HasSubstr("libzstd1"), HasSubstr("libfmt")));
  EXPECT_THAT(box.check(std::string("root/usr/bin/dwell -- ") + kBusyShell + " 2>&1"), HasSubstr("samples"));
}

TEST(GeneratedHelp, TheManualPageFormatsWithoutWarnings) {
  const Outcome outcome = Sandbox().run("dwell --generate man | groff -k -man -ww -Tascii -P-cbou");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("--fail-above PERCENT"));
}

TEST(GeneratedHelp, BashCompletes) {
  const auto completions = [](const std::string& words) {
    return Sandbox()
        .run("eval \"$(dwell --generate bash)\"; COMP_WORDS=(" + words +
             "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _dwell; echo ${COMPREPLY[*]}")
        .out;
  };
  EXPECT_EQ(completions("dwell re"), "record report\n");
  EXPECT_EQ(completions("dwell --mode w"), "wall\n");
  EXPECT_EQ(completions("dwell diff --fa"), "--fail-above\n");
  EXPECT_EQ(completions("dwell -- ls --m"), "\n");
}

TEST(GeneratedHelp, FishCompletesAndZshParses) {
  const Sandbox box;
  DWELL_REQUIRE(box.run("command -v fish && command -v zsh").status == 0, "fish and zsh");
  EXPECT_EQ(box.check("HOME=. fish --no-config -c 'dwell --generate fish | source; complete -C \"dwell export --format "
                      "ppr\"' | cut -f1"),
            "pprof\n");
  box.check("dwell --generate zsh > _dwell; zsh -n _dwell");
}

}  // namespace dwell::test
