#include "bytecode/bytecode_test.h"

namespace dwell::test {
namespace {

// With 5,000 samples, 4 points is over five standard errors.
TEST_P(BytecodeTest, GivesEachFunctionItsShare) {
  const Folded stacks = profile_of("-g shares.ml", "ocamlrun -b program 1");
  expect_true_shares(stacks, 4);
  expect_right_stacks(stacks, 0.5);
}

TEST_P(BytecodeTest, JoinsCallbacksAndThreadsWithTheirCFrames) {
  const Folded stacks =
      profile_of("-g -custom -I +unix -I +threads unix.cma threads.cma joined_stubs.c joined.ml", "./program");
  std::string callers = "Joined.entry";
  for (int level = 0; level <= 3000; ++level) callers += ";Joined.descend";
  callers += ";Joined.outer";
  EXPECT_GT(share_of(stacks, "Joined.inner"), 2);
  EXPECT_NEAR(share_of(stacks, callers + ";through_c"), share_of(stacks, "Joined.inner"), 1);
  EXPECT_GT(share_of(stacks, "unlocked"), 1);
  EXPECT_NEAR(share_of(stacks, callers + ";unlocked"), share_of(stacks, "unlocked"), 1);
  EXPECT_GT(share_of(stacks, "Joined.beside"), 1);
  for (const auto& [stack, ns] : stacks) {
    if (stack.find("Joined.beside") != stack.npos) {
      EXPECT_THAT(stack, testing::Not(testing::HasSubstr("Joined.descend")));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Versions, BytecodeTest, testing::Values("4.11", "4.13", "4.14", "5.3"));

class BytecodeFormTest : public BytecodeTest {};

TEST_P(BytecodeFormTest, IsFoundInEveryFormOfProgram) {
  EXPECT_GT(share_of(profile_of("-g shares.ml", "./program 0.2"), "Shares.part"), 70);
  const std::string on_path = "mkdir bin; mv program bin; PATH=$PATH:$PWD/bin dwell -- ocamlrun program 0.2";
  EXPECT_GT(share_of(profile_with("-g shares.ml", on_path), "Shares.part"), 70);
  // These have no debug events, so only the module is known.
  for (const std::string flags : {"shares.ml", "-g -output-complete-exe shares.ml"}) {
    int64_t in_module = 0;
    const Folded stacks = profile_of(flags, "./program 0.2");
    for (const auto& [stack, ns] : stacks) in_module += stack.find(";Shares.") != stack.npos ? ns : 0;
    EXPECT_GT(in_module, 0.8 * total_of(stacks)) << flags;
    EXPECT_THAT(check("dwell report"), testing::HasSubstr("-g"));
  }
}

TEST_P(BytecodeFormTest, SaysWhatItCannotShow) {
  const Folded stacks = profile(setup + "dwell -q --rate 5000 -- ocamlrun $(which ocaml) shares.ml 0.3");
  EXPECT_GT(share_of(stacks, GetParam() == "5.3" ? "caml_bytecode_interpreter" : "caml_interprete"), 20);
#if defined(__x86_64__)
  EXPECT_THAT(check(setup + "ocamlc -g shares.ml -o program; dwell --mode calls -- ocamlrun program 0.05 2>&1"),
              testing::HasSubstr("bytecode functions are not counted"));
#endif
}

INSTANTIATE_TEST_SUITE_P(Versions, BytecodeFormTest, testing::Values("4.13", "5.3"));

class BytecodeFiberTest : public BytecodeTest {};

TEST_P(BytecodeFiberTest, FollowsFibersInAnotherDomain) {
  const char* work = "Fibers.outer;Fibers.inner;Fibers.work";
  EXPECT_GT(share_of(profile_of("-g fibers.ml", "ocamlrun program"), work), 80);
  // The first domain, and the helper thread of each, wait for as long.
  EXPECT_GT(share_of(profile(setup + "dwell --mode wall -- ocamlrun program"), work), 15);
}

INSTANTIATE_TEST_SUITE_P(Versions, BytecodeFiberTest, testing::Values("5.3"));

class OldBytecodeTest : public BytecodeTest {};

// Its events have no scopes, so functions go by their place.
TEST_P(OldBytecodeTest, IsReadThroughTheRuntimesGlobals) {
  const Folded stacks = profile_of("-g shares.ml", "ocamlrun program 0.2");
  EXPECT_LT(share_of(stacks, "caml_interprete") + share_of(stacks, "[incomplete]"), 2);
  EXPECT_THAT(check("dwell report --view lines"), testing::HasSubstr("shares.ml:8"));
}

INSTANTIATE_TEST_SUITE_P(Versions, OldBytecodeTest, testing::Values("4.06"));

}  // namespace
}  // namespace dwell::test
