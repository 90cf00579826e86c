#include <filesystem>

#include "bytecode/bytecode_test.h"

namespace dwell::test {

// Attaches to shares.ml before it starts to measure.
constexpr const char* kAttachToShares = R"(
    { until [ -e attached.dwell ]; do sleep 0.01; done; } | (cd elsewhere && exec ../program 1.5) & target=$!
    trap 'touch attached.dwell' EXIT
    dwell record -q --rate 5000 -o attached.dwell --pid $target; wait $target; mv elsewhere/truth .)";

class BytecodeFromOutside : public BytecodeTest {
 protected:
  Folded attached_to_shares(const std::string& flags) const {
    return profile_with(flags + " -g shares.ml", std::string("rm -f *.dwell; mkdir -p elsewhere") + kAttachToShares);
  }

  // On a busy machine one look can stand for many milliseconds, and the program is often switched out where it reads
  // its clock, between the parts. So their sum is held to less than their proportions are.
  void expect_shares(const Folded& stacks) const {
    expect_true_shares(stacks, 4, 0.2);
    expect_right_stacks(stacks, 5);
  }
};

TEST_P(BytecodeFromOutside, GivesWallClockShares) {
  check("sed -i s/Sys.time/Unix.gettimeofday/g shares.ml");
  expect_shares(
      profile_with("-g -custom -I +unix unix.cma shares.ml", "dwell -q --mode wall --rate 5000 -- ./program 1.5"));
}

TEST_P(BytecodeFromOutside, GivesSharesWhenAttached) { expect_shares(attached_to_shares("")); }

INSTANTIATE_TEST_SUITE_P(Versions, BytecodeFromOutside, testing::Values("4.13", "5.3"));

class BlockedBytecode : public BytecodeTest {};

// The runtime's own record is of only one of them.
TEST_P(BlockedBytecode, ShowsEachThreadsOwnStack) {
  const Folded stacks =
      profile_with("-g -I +unix -I +threads unix.cma threads.cma blocked.ml",
                   fmt::format("CAML_LD_LIBRARY_PATH=$(ocamlc -where)/stublibs ocamlrun program & target=$!\n"
                               "trap 'kill $target' EXIT\n{}"
                               "while cut -d' ' -f3 /proc/$target/task/*/stat | grep -q '[RD]'; do sleep 0.01; done\n"
                               "dwell record -q --mode wall --duration 0.2 --pid $target",
                               kAwaitReady));
  const auto name = [](const std::string& function, int line) {
    return GetParam() == "4.06" ? fmt::format("Blocked:{}", line) : "Blocked." + function;
  };
  const std::string descend = name("descend", 8) + ";";
  std::string deep;
  for (int level = 0; level <= 3000; ++level) deep += descend;
  const std::vector<std::string> waits = {"Blocked.entry;" + descend + descend + name("reads", 5),
                                          deep + name("locks", 6), name("announces", 11) + ";" + name("sleeps", 7)};
  for (const std::string& frames : waits) {
    // The fourth thread is the one that ticks.
    EXPECT_NEAR(share_of(stacks, frames), 25, 10) << check("dwell report --view tree");
  }
}

INSTANTIATE_TEST_SUITE_P(Versions, BlockedBytecode, testing::Values("4.06", "4.11", "4.13", "4.14", "5.3"));

class OtherRuntimes : public BytecodeFromOutside {};

TEST_P(OtherRuntimes, AStaticOne) {
  const Folded stacks = profile_of("-g -custom -ccopt -static shares.ml", "./program 0.2");
  EXPECT_GT(share_of(stacks, "Shares.entry;Shares.part"), 70);
}

// As on macOS. Clang gives the interpreter's variables no fixed registers.
TEST_P(OtherRuntimes, OneThatClangBuilt) {
  const std::string source = "/usr/src/ocaml-source-4.13.1.tar";
  DWELL_REQUIRE(std::filesystem::exists(source), "Debian's ocaml-source");
  check(
      fmt::format("tar xOf {} --wildcards '*.orig.tar.gz' | tar xzO --wildcards '*/runtime/interp.c' > interp.c\n"
                  "clang-19 -O2 -fno-strict-aliasing -fwrapv -fPIC -DCAML_NAME_SPACE -I$(ocamlc -where) -c interp.c",
                  source));
  expect_shares(attached_to_shares("-custom interp.o"));
  EXPECT_THAT(check("readelf -p .comment program"), testing::HasSubstr("clang"));
  expect_shares(profile("dwell -q --rate 5000 -- ./program 1"));
}

TEST_P(OtherRuntimes, OneWhoseProgramHasBeenReplaced) {
  const Folded stacks = profile_with("-g -I +threads unix.cma threads.cma blocked.ml",
                                     fmt::format("./program & target=$!\ntrap 'kill $target' EXIT\n{}"
                                                 "rm program; ocamlc -g shares.ml -o program\n"
                                                 "dwell record -q --mode wall --duration 0.1 --pid $target",
                                                 kAwaitReady));
  EXPECT_GT(share_of(stacks, "caml_interprete"), 50);
  EXPECT_THAT(check("dwell report"), testing::HasSubstr("./program is shown as the interpreter"));
}

INSTANTIATE_TEST_SUITE_P(Versions, OtherRuntimes, testing::Values("4.13"));

}  // namespace dwell::test
