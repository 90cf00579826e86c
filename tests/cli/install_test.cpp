#include <gmock/gmock.h>

#include "base/text.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {

using testing::HasSubstr;

constexpr const char* kBusyShell = "sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done'";

TEST(Install, ATreeWorksWhenMoved) {
  const Sandbox box;
  box.check("cmake --install " + shell_quoted(build_path("")) + " --prefix first; mv first second");
  EXPECT_THAT(box.check(std::string("second/bin/dwell -q -- ") + kBusyShell + "; second/bin/dwell report --view tree"),
              HasSubstr("__libc_start_main"));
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
