#include <gmock/gmock.h>

#include "support/counted.h"
#include "support/ocaml.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;

class Instructions : public testing::Test {
 protected:
  void SetUp() override {
#ifndef __linux__
    GTEST_SKIP() << "needs Linux";
#endif
    DWELL_REQUIRE(box_.run("valgrind --version").status == 0, "valgrind");
    box_.copy_program("calls/.");
  }

  Counted record(const std::string& arguments) const {
    box_.check("dwell record --quiet --mode instructions " + arguments);
    return read_counted(box_);
  }

  Sandbox box_;
};

TEST_F(Instructions, AreExactAndTheSameEachTime) {
  box_.check("gcc -O2 -g endings.c -o program");
  const int64_t size_of_tick =
      std::stoll(box_.check(R"(objdump -d --no-show-raw-insn --disassemble=tick program | grep -c '^ *[0-9a-f]*:')"));
  Counted first = record("-- ./program");
  EXPECT_EQ(first.self["tick"], 1000 * size_of_tick);
  EXPECT_EQ(first.calls["main>tick"], 1000);
  EXPECT_EQ(first.totals["main>tick"], first.self["tick"]);
  const Counted second = record("-- ./program");
  EXPECT_EQ(second.self, first.self);
  EXPECT_EQ(box_.run("dwell diff --fail-above 0.001").status, 0);
  EXPECT_EQ(record("--repeat 2 -- ./program").total, 2 * first.total);
}

TEST_F(Instructions, FailAGateWhenACommitAddsWork) {
  box_.check("gcc -O2 endings.c -o program");
  record("-- ./program");
  box_.check("sed 's/i < 1000;/i < 2000;/' endings.c > more.c && gcc -O2 more.c -o program");
  record("-- ./program");
  EXPECT_EQ(box_.run("dwell diff --fail-above 1").status, 1);
}

TEST_F(Instructions, AreCountedOnceAcrossForkAndExec) {
  box_.check("sed 's/child < 20/child < 2/; s/1000000/10/' endings.c > short.c && gcc -O2 short.c -o program");
  for (const auto& [ending, calls] : Counts{{"exec", 2000}, {"system", 2000}, {"fork", 1040}}) {
    EXPECT_EQ(record("-- ./program " + ending).calls["tick"], calls) << ending;
  }
}

TEST_F(Instructions, ComeWithSimulatedMisses) {
  // Each read is of a new line of the cache.
  box_.write("stride.c", R"(volatile char bytes[64 << 16];
      __attribute__((noinline)) void stride(void) { for (int i = 0; i < 1 << 16; ++i) bytes[64 * i]; }
      int main(void) { stride(); })");
  box_.check("gcc -O2 stride.c -o program");
  EXPECT_GT(record("--cache -- ./program").metrics["Bcm"], 0);
  EXPECT_NEAR(read_counted(box_, "--metric D1mr").self["stride"], 1 << 16, 2);
}

TEST_F(Instructions, HaveTheNamesOfOtherModes) {
  const auto setup = ocaml_setup("4.13");
  DWELL_REQUIRE(setup, "OCaml 4.13");
  box_.write("ledger.ml", R"(module Book = struct let[@inline never] post n = ignore (Sys.opaque_identity (ref n)) end
                             let () = for i = 1 to 50 do Book.post i done)");
  box_.check(*setup + "ocamlopt -g ledger.ml -o program");
  EXPECT_EQ(record("-- ./program").calls["Ledger.Book.post"], 50);
}

TEST_F(Instructions, OfUnnamedCodeGoToTheFunctionThatJumpedThere) {
  box_.write("tail.c", R"(volatile int sink;
      __attribute__((noinline)) static void hidden(void) { for (int i = 0; i < 1000; ++i) ++sink; }
      __attribute__((noinline)) void shown(void) { hidden(); }
      int main(void) { shown(); })");
  box_.check("gcc -O2 -rdynamic -s tail.c -o program");
  Counted counted = record("-- ./program");
  EXPECT_EQ(counted.calls["main>shown"], 1);
  EXPECT_GT(counted.self["shown"], 1000);
  EXPECT_EQ(counted.totals["main>shown"], counted.self["shown"]);
}

TEST_F(Instructions, LeaveTheProgramsStreamsAndStatusAlone) {
  const Outcome outcome = box_.run(R"(mkdir 'a %p'; echo in | TMPDIR='a %p' \
      dwell record --quiet --mode instructions -- sh -c 'read line; echo $line; echo err >&2; exit 7')");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "in\n");
  EXPECT_EQ(outcome.err, "err\n");
  EXPECT_EQ(box_.check("ls 'a %p'"), "");

  box_.check("gcc -O2 endings.c -o program");
  EXPECT_EQ(box_.run("dwell record --mode instructions -- ./program crash").status, 139);
  EXPECT_EQ(read_counted(box_).calls["tick"], 1000);
}

TEST_F(Instructions, SayHowToInstallValgrind) {
  const Outcome outcome = box_.run("dwell=$(command -v dwell); PATH=/absent $dwell --mode instructions -- /bin/true");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("apt install valgrind"));
  EXPECT_EQ(box_.run("ls *.dwell").out, "");
}

}  // namespace
}  // namespace dwell::test
