// A share from n samples has a standard error of at most 50/sqrt(n) points. These runs have about 3,000 samples, or
// 1,000 ticks, and their regular spacing makes the real error smaller still.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/ocaml.h"
#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

class Shares : public testing::Test {
 protected:
  void SetUp() override { box.build("shares.c"); }

  // Also checks the total against the kernel's count, as the shell reports it.
  void expect_true(const std::string& wrapper, const std::string& command, double points) const {
    const Folded stacks = box.profile(fmt::format("{}dwell -q -- bash -c '{}; times > times'", wrapper, command));
    box.expect_true_shares(stacks, points);
    const double seconds =
        std::stod(box.check("tr ms '  ' < times | awk '{t += 60 * ($1 + $3) + $2 + $4} END {print t}'"));
    EXPECT_NEAR(total_of(stacks) / 1e9 / seconds, 1, 0.05);
  }

  Workload box;
};

TEST_F(Shares, SplitASharedCalleeByItsCallers) {
  expect_true("", "./shares callers", 3);
  const Folded stacks = box.newest_profile();
  EXPECT_GT(share_of(stacks, "callers;costly_caller;shared"), 3 * share_of(stacks, "callers;cheap_caller;shared"));
}

TEST_F(Shares, LongSystemCalls) { expect_true("", "./shares long_calls", 4); }
TEST_F(Shares, LongSystemCallsUnprivileged) { expect_true(box.unprivileged(), "./shares long_calls", 4); }
TEST_F(Shares, ShortSystemCallsUnprivileged) { expect_true(box.unprivileged(), "./shares short_calls", 4); }
TEST_F(Shares, WorkInStepWithThePeriod) { expect_true("", "./shares in_step", 4); }
TEST_F(Shares, ShortThreads) { expect_true("", "./shares short_threads", 4); }
TEST_F(Shares, ShortThreadsUnprivileged) { expect_true(box.unprivileged(), "./shares short_threads", 4); }
TEST_F(Shares, MaskedThreads) { expect_true("", "./shares masked_threads", 4); }

TEST_F(Shares, WithPerfEventsRefused) {
  box.build("container.c");
  expect_true("./container perf ", "./shares long_calls", 6);
  EXPECT_THAT(box.check("dwell report"), HasSubstr("Perf events are not available"));
}

TEST_F(Shares, HundredsOfShortChildren) {
  expect_true("", "for i in {1..300}; do ./shares brief; done", 4);
  const int threads = std::stoi(box.check("dwell report --view threads --limit 0 | grep -c shares"));
  EXPECT_GE(threads, 300);
}

TEST_F(Shares, AFourMillisecondRunIsUsable) {
  const Folded stacks = box.profile("dwell -q -- ./shares brief");
  EXPECT_GE(box.reported("samples"), 15);
  EXPECT_GT(share_of(stacks, "second"), share_of(stacks, "first"));
  EXPECT_THAT(box.check("dwell report"), HasSubstr("--repeat"));
}

TEST_F(Shares, RepeatMergesRuns) { box.expect_true_shares(box.profile("dwell -q --repeat 100 -- ./shares brief"), 4); }

TEST_F(Shares, AProgramThatWaitsIsSaidTo) {
  EXPECT_THAT(box.run("dwell -- ./shares sleepy").err, HasSubstr("--mode wall"));
}

// The percentage of the weight, of that under `leaf`, whose stack is whole and has that many frames of the recursion.
double share_with_depth(const Folded& stacks, size_t depth) {
  int64_t whole = 0;
  for (const auto& [stack, weight] : stacks) {
    size_t frames = 0;
    for (size_t at = 0; (at = stack.find("ng", at + 1)) != std::string::npos;) frames += stack[at - 2] == 'p' ? 1 : 0;
    if (frames == depth + 1 && stack.starts_with("_start;")) whole += weight;
  }
  return 100.0 * whole / weight_of(stacks, "deep");
}

TEST_F(Shares, DeepRecursionKeepsEveryFrame) {
  EXPECT_GE(share_with_depth(box.profile("DEPTH=5000 dwell -q -- ./shares deep"), 5000), 99);
}

TEST_F(Shares, AMillionFramesAreKept) {
  const Folded stacks = box.profile("ulimit -s 200000; DEPTH=1000000 dwell -q -- ./shares deep");
  EXPECT_GT(share_with_depth(stacks, 1000000), 0);
  EXPECT_EQ(share_of(stacks, "[incomplete]"), 0);
}

struct OCamlCase {
  const char* version;
  const char* main;
};

class OCamlShares : public testing::TestWithParam<OCamlCase> {};

TEST_P(OCamlShares, AreTrueAndReachMain) {
  const auto setup = ocaml_setup(GetParam().version);
  DWELL_REQUIRE(setup, fmt::format("OCaml {}", GetParam().version));
  const Workload box;
  box.build_ocaml(*setup, fmt::format("mixed_stubs.c mixed.ml {}", GetParam().main));
  const Folded stacks = box.profile("dwell -q -- ./program");
  box.expect_true_shares(stacks, 3);
  EXPECT_GE(share_of(stacks, "main"), 99.5);
  EXPECT_GT(share_of(stacks, "call_back"), 1);
}

INSTANTIATE_TEST_SUITE_P(Versions, OCamlShares,
                         testing::Values(OCamlCase{"4.14", "plain.ml"}, OCamlCase{"4.13", "plain.ml"},
                                         OCamlCase{"5", "fibers.ml"}));

TEST(OCamlDomains, AreSampledToTheirRoots) {
  const auto setup = ocaml_setup("5");
  DWELL_REQUIRE(setup, "OCaml 5");
  const Workload box;
  box.build_ocaml(*setup, "mixed_stubs.c mixed.ml domains.ml");
  const Folded stacks = box.profile("dwell -q -- ./program");
  box.expect_true_shares(stacks, 3);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 1);
}

}  // namespace dwell::test
