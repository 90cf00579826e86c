#include "calls/counting.h"
#include "support/ocaml.h"

namespace dwell::test {
namespace {

class CompiledCalls : public Calls, public testing::WithParamInterface<const char*> {};

TEST_P(CompiledCalls, AreExactForRecursionOnThreadsAndInSignalHandlers) {
  box_.check(std::string(GetParam()) + " -pthread recursion.c -o program");
  expect_true_counts("-- ./program");
}

TEST_P(CompiledCalls, AreExactThroughExceptions) {
  box_.check(std::string(GetParam()) + " exceptions.cpp -lstdc++ -o program");
  expect_true_counts("-- ./program");
}

INSTANTIATE_TEST_SUITE_P(Builds, CompiledCalls,
                         testing::Values("gcc -O0", "gcc -O2 -g -fcf-protection", "gcc -Os -fno-pie -no-pie",
                                         "clang -O2"));

class OCamlCalls : public Calls, public testing::WithParamInterface<const char*> {};

TEST_P(OCamlCalls, AreExactThroughCollectionsExceptionsAndStackOverflow) {
  const auto setup = ocaml_setup(GetParam());
  DWELL_REQUIRE(setup, "that OCaml");
  box_.check(*setup + "ocamlopt -g trees.ml -o program");
  expect_true_counts("-- env OCAMLRUNPARAM=l=1M ./program");
}

TEST_P(OCamlCalls, LeaveTheCompilersOutputUnchanged) {
  const auto setup = ocaml_setup(GetParam());
  DWELL_REQUIRE(setup, "that OCaml");
  box_.check(*setup + R"(ocamlopt.opt -S -c trees.ml && mv trees.s expected.s
                         dwell record --quiet --mode calls -- ocamlopt.opt -S -c trees.ml && cmp trees.s expected.s)");
  EXPECT_EQ(read_counted(box_).calls["Typemod.type_implementation"], 1);
}

INSTANTIATE_TEST_SUITE_P(Versions, OCamlCalls, testing::Values("4.13", "5.3"));

TEST_F(Calls, AreExactOnDomainsAndFibers) {
  const auto setup = ocaml_setup("5");
  DWELL_REQUIRE(setup, "OCaml 5");
  box_.check(*setup + "ocamlopt -g domains.ml -o program");
  expect_true_counts("-- ./program");
}

TEST_F(Calls, LeaveALargeCppProgramsOutputUnchanged) {
  // dwell itself, with LLVM linked in, and the C++ library under it.
  box_.write("stacks.folded", "main;parse 3\nmain;_ZN2ns4emitEv 5\n");
  EXPECT_EQ(record("--library stdc++ -- dwell report --view tree stacks.folded"),
            box_.check("dwell report --view tree stacks.folded"));
  Counted counted = read_counted(box_);
  EXPECT_EQ(counted.calls["main"], 1);
  EXPECT_GT(counted.calls["__cxa_guard_acquire"], 0);
}

}  // namespace
}  // namespace dwell::test
