#include <fmt/core.h>

#include "heap/heap_run.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class MallocTest : public testing::Test, protected HeapRun {
 protected:
  void build_blocks(const std::string& more = "") const { check("gcc -O2 -g -pthread blocks.c -o blocks " + more); }
  bool has_library(const std::string& name) const {
    return run("echo 'int main(){}' | gcc -x c - -o probe -l" + name).status == 0;
  }

  // For runs too small for expect_bytes(). No part's standard error is over 0.7% of the whole.
  void expect_parts(const std::string& told) const {
    const Folded truth = parse_folded(told);
    const Folded measured = stacks();
    ASSERT_FALSE(truth.empty());
    for (const auto& [part, bytes] : truth)
      EXPECT_NEAR(weight_of(measured, part), bytes, 0.04 * total_of(truth)) << part;
  }
};

TEST_F(MallocTest, WeighsEveryFunctionAndSizeTruly) {
  build_blocks();
  expect_bytes(record("./blocks mixed 30").out);
  EXPECT_THAT(weight("small", "blocks"), IsWithinPercent(8, 900e6 / 24));
  EXPECT_THAT(weight("large", "blocks"), IsWithinPercent(8, 900));
  EXPECT_EQ(total_of(stacks("ocaml")), 0);
}

TEST_F(MallocTest, IsExactForFewBlocks) {
  build_blocks();
  record("./blocks few");
  const auto own = [&](const std::string& function, const std::string& metric) {
    int64_t sum = 0;
    for (const auto& [stack, amount] : stacks(metric)) sum += stack.ends_with(";" + function) ? amount : 0;
    return sum;
  };
  EXPECT_EQ(own("zeroed", "bytes"), 5000);
  EXPECT_EQ(own("one_leak", "peak"), 40);
  EXPECT_EQ(own("zeroed", "live"), 0);
  EXPECT_EQ(own("three_empty", "blocks"), 3);
  EXPECT_EQ(own("one_leak", "live"), 40);
  EXPECT_EQ(own("failed_growth", "bytes"), 70);
  EXPECT_EQ(own("failed_growth", "live"), 70);
}

TEST_F(MallocTest, TellsWhatWasLiveAtThePeakAndAtExit) {
  build_blocks();
  record("./blocks lifetimes");
  EXPECT_THAT(weight("kept", "peak"), IsWithinPercent(8, 20e6));
  EXPECT_THAT(weight("at_peak", "peak"), IsWithinPercent(8, 60e6));
  EXPECT_EQ(weight("after_peak", "peak"), 0);
  EXPECT_THAT(weight("kept", "live"), IsWithinPercent(8, 20e6));
  EXPECT_THAT(weight("after_peak", "live"), IsWithinPercent(25, 10e6));
  EXPECT_EQ(weight("at_peak", "live"), 0);
}

TEST_F(MallocTest, TakesNoShortLivedBlockForAPeak) {
  build_blocks();
  record("./blocks small 20");
  EXPECT_LT(total_of(stacks("peak")), 10'000);
  record("./blocks large 100000");
  EXPECT_THAT(total_of(stacks("peak")), IsWithinPercent(5, 1e6));
}

TEST_F(MallocTest, FollowsThreadsForkAndExec) {
  build_blocks();
  expect_parts(record("sh -c './blocks family; true'").out);
}

TEST_F(MallocTest, CountsOnceWhereTheAllocatorCallsItself) {
  build_blocks();
  check("gcc -O2 -fno-builtin -shared -fPIC layered.c -o layered.so");
  expect_parts(record("env LD_PRELOAD=./layered.so ./blocks mixed").out);
}

TEST_F(MallocTest, ChargesOperatorNewToItsCaller) {
  check("g++ -O2 -g objects.cpp -o objects");
  expect_parts(record("./objects").out);
  for (const auto& [stack, bytes] : stacks()) EXPECT_THAT(stack, Not(HasSubstr("operator new")));
}

TEST_F(MallocTest, SeesSharedAndPreloadedAllocators) {
  for (const std::string library : {"jemalloc", "tcmalloc_minimal"}) {
    DWELL_REQUIRE(has_library(library), library);
    check(fmt::format("g++ -O2 objects.cpp -o plain; g++ -O2 objects.cpp -o linked -Wl,-z,now -l{}", library));
    for (const std::string& command : {std::string("./linked"), "env LD_PRELOAD=lib" + library + ".so ./plain"}) {
      SCOPED_TRACE(command);
      expect_parts(record(command).out);
      for (const char* part : {"single", "array", "aligned"}) EXPECT_EQ(weight(part, "live"), 0);
    }
  }
}

#if defined(__x86_64__)
TEST_F(MallocTest, SeesLinkedInAllocators) {
  for (const std::string library : {"jemalloc_pic", "tcmalloc_minimal"}) {
    SCOPED_TRACE(library);
    DWELL_REQUIRE(has_library(library), library);
    const std::string linking = fmt::format("-Wl,-Bstatic -l{} -Wl,-Bdynamic -lstdc++ -lm", library);
    build_blocks(linking);
    check("g++ -O2 objects.cpp -o objects " + linking);
    for (const char* command : {"./blocks mixed", "./objects"}) {
      const Outcome outcome = record(command);
      expect_parts(outcome.out);
      EXPECT_THAT(outcome.err, Not(HasSubstr("linked in")));
      EXPECT_LT(total_of(stacks("live")), 200'000);
    }
  }
}
#endif

TEST_F(MallocTest, SaysSoWhenAnUnknownAllocatorIsLinkedIn) {
  build_blocks();
  EXPECT_THAT(record("./blocks few").err, Not(HasSubstr("linked in")));
  build_blocks("-fno-builtin layered.c");
  EXPECT_THAT(record("./blocks small").err, HasSubstr("blocks has an allocator linked in"));
}

TEST_F(MallocTest, WorksInFrontOfAddressSanitizer) {
  build_blocks("-fsanitize=address");
  expect_parts(record("./blocks mixed").out);
}

}  // namespace
}  // namespace dwell::test
