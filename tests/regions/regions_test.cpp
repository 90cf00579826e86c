#include <gmock/gmock.h>

#include "base/text.h"
#include "support/counted.h"
#include "support/ocaml.h"
#include "support/paths.h"

namespace dwell::test {
namespace {

using testing::AllOf;
using testing::Ge;
using testing::Le;

constexpr int64_t kMillisecond = 1'000'000;

class Regions : public testing::Test {
 protected:
  void SetUp() override {
#ifndef __linux__
    GTEST_SKIP() << "needs Linux";
#endif
    box_.copy_program("regions/.");
  }

  void build(const std::string& command) const {
    box_.check(command + " -O2 -Wall -Wextra -Werror -pthread -o program -I" + shell_quoted(source_path("include")));
  }

  void record_marks(const std::string& what, const std::string& options = "") {
    build("gcc marks.c");
    truth_ = parse_counts(box_.run("dwell record --quiet " + options + " -- ./program " + what).out);
    counted_ = read_counted(box_);
  }

  Counts calls() const {
    Counts calls;
    for (const auto& [path, region] : counted_.regions) calls[path] = region.calls;
    return calls;
  }

  // Between two system calls, the thread's clock is estimated for up to 20 microseconds.
  void expect_true_times(const std::string& path, const std::string& name) {
    const Region& region = counted_.regions[path];
    const int64_t slack = 50'000 * region.calls;
    EXPECT_THAT(region.wall_ns, AllOf(Ge(truth_[name + " least wall"]), Le(truth_[name + " most wall"]))) << path;
    EXPECT_THAT(region.cpu_ns, AllOf(Ge(truth_[name + " least cpu"] - slack), Le(truth_[name + " most cpu"] + slack)));
  }

  Sandbox box_;
  Counts truth_;
  Counted counted_;
};

TEST_F(Regions, NeedNothingOfDwellsToBuildOrRun) {
  for (const char* compiler : {"gcc -std=c99 -pedantic", "clang", "gcc -static", "gcc -DDWELL_DISABLE"}) {
    build(std::string(compiler) + " marks.c");
    EXPECT_EQ(box_.check("./program forks"), "profiling 0\n") << compiler;
  }
  EXPECT_EQ(box_.check("dwell record --quiet -- ./program"), "profiling 0\n");
  build("gcc -fno-pie -no-pie marks.c");
  EXPECT_EQ(box_.check("dwell record --quiet -- ./program"), "profiling 1\n");
}

TEST_F(Regions, HaveTrueTimesAndGroupTheirSamples) {
  record_marks("times");
  EXPECT_EQ(calls(), (Counts{{"all", 1}, {"all/parse", 1}, {"all/emit", 1}, {"all/sleep", 3}}));
  for (const std::string name : {"parse", "emit", "sleep"}) expect_true_times("all/" + name, name);
  EXPECT_GT(counted_.regions["all/parse"].ticks, 0);
  EXPECT_GT(counted_.regions["all"].ticks, counted_.regions["all/parse"].ticks + counted_.regions["all/emit"].ticks);

  Counted inside = read_counted(box_, "--region emit");
  EXPECT_EQ(inside.totals["parse"], 0);
  EXPECT_EQ(inside.totals["emit"], counted_.totals["emit"]);
  EXPECT_GT(inside.totals["emit"], 25 * kMillisecond);
  EXPECT_EQ(read_counted(box_, "--region all").totals["parse"], counted_.totals["parse"]);
}

TEST_F(Regions, CountEveryEntryOfARecursionAndItsTimeOnce) {
  record_marks("nesting");
  EXPECT_EQ(calls()["outer/recurse"], 10'000);
  expect_true_times("outer", "outer");
  EXPECT_THAT(counted_.regions["outer/recurse"].wall_ns,
              AllOf(Ge(49 * kMillisecond), Le(counted_.regions["outer"].wall_ns)));
  Counts by_name;
  for (const auto& [path, count] : calls()) by_name[std::string(base_name(path))] += count;
  EXPECT_EQ(by_name["even"], 5000);
  EXPECT_EQ(by_name["odd"], 5000);
  EXPECT_LT(counted_.regions.size(), 50);
  EXPECT_THAT(calls(),
              testing::IsSupersetOf(Counts{
                  {"guarded/abandoned", 1}, {"after/made 0", 3}, {"after/made 0/sum", 6}, {"after/made 1/sum", 9}}));
  EXPECT_TRUE(counted_.regions["after/made 0/sum"].is_counter);
}

TEST_F(Regions, AreExactOnThreads) {
  record_marks("threads");
  EXPECT_EQ(calls(), (Counts{{"waiting", 1}, {"job", 401'000}, {"job/items", 802'000}, {"unended", 102}}));
  EXPECT_GT(counted_.totals["job>[dwell: regions]"] + counted_.totals["dwell_begin>[dwell: regions]"], 0);
}

TEST_F(Regions, GoOnInAChildAndAddUpOverRuns) {
  record_marks("forks", "--repeat 2");
  EXPECT_EQ(calls(), (Counts{{"parent", 2}, {"parent/before", 2}, {"parent/both", 400'000}}));
}

TEST_F(Regions, LastUntilTheProgramEnds) {
  for (const char* ending : {"exit", "kill"}) {
    record_marks(ending);
    EXPECT_EQ(calls(), (Counts{{"done", 1}, {"open", 1}}));
    EXPECT_THAT(counted_.regions["open"].cpu_ns, AllOf(Ge(40 * kMillisecond), Le(80 * kMillisecond))) << ending;
    EXPECT_GE(counted_.regions["open"].wall_ns, 40 * kMillisecond);
    EXPECT_GT(counted_.regions["open"].ticks, 0);
  }
}

TEST_F(Regions, LeaveOutWhatHappensInAPause) {
  record_marks("pauses");
  EXPECT_EQ(calls(), (Counts{{"whole", 1}, {"whole/hidden", 0}, {"whole/seen", 2}}));
  EXPECT_EQ(counted_.totals["parse"], 0);
  EXPECT_THAT(counted_.total, AllOf(Ge(70 * kMillisecond), Le(160 * kMillisecond)));
  EXPECT_THAT(counted_.regions["whole"].cpu_ns, AllOf(Ge(99 * kMillisecond), Le(160 * kMillisecond)));
#ifdef __x86_64__
  record_marks("pauses", "--mode calls");
  EXPECT_EQ(counted_.calls["tick"], 14);
  EXPECT_EQ(counted_.calls["emit"], 2);
#endif
}

TEST_F(Regions, EndWhenAnExceptionLeavesThem) {
  build("g++ -std=c++11 -pedantic -Wold-style-cast -Wzero-as-null-pointer-constant guards.cpp");
  box_.check("dwell record --quiet -- ./program");
  counted_ = read_counted(box_);
  EXPECT_EQ(calls(), (Counts{{"round", 100}, {"round/check", 100}, {"round/recover \"<\\xff>\"\n", 50}}));
}

class OCamlRegions : public Regions {
 protected:
  void copy_library() const { box_.check("cp -R " + shell_quoted(source_path("ocaml")) + " library"); }

  void build_ocaml(const std::string& setup, const std::string& source) const {
    copy_library();
    box_.check(setup + "cp library/dwell* . && ocamlopt dwell_stubs.c dwell.mli dwell.ml " + source + " -o program");
  }

  void expect_true_marks(const std::string& program, bool is_native) {
    EXPECT_EQ(box_.check(program), "profiling false\n");
    EXPECT_EQ(box_.check("dwell record --quiet -- " + program), "profiling true\n");
    counted_ = read_counted(box_);
    EXPECT_EQ(calls(), (Counts{{"all", 1},
                               {"all/pairs", 1},
                               {"all/arrays", 1},
                               {"all/survivors", 1},
                               {"all/fail", 10},
                               {"all/caught", 20},
                               {"all/descend", 1000},
                               {"unended", 1}}));
    EXPECT_EQ(counted_.regions["all/pairs"].allocated_bytes, 24'000'000);
    EXPECT_EQ(counted_.regions["all/arrays"].allocated_bytes, 800'000);
    EXPECT_NEAR(counted_.regions["all/survivors"].allocated_bytes, 12'000'000, is_native ? 0 : 16);
    EXPECT_NEAR(counted_.regions["all"].allocated_bytes, 36'800'000, is_native ? 0 : 100'000);
    EXPECT_NEAR(counted_.regions["unended"].allocated_bytes, 24'000'000, 1000);
  }
};

class OCamlVersionRegions : public OCamlRegions, public testing::WithParamInterface<const char*> {};

TEST_P(OCamlVersionRegions, HaveExactCallsAndBytes) {
  const auto setup = ocaml_setup(GetParam());
  DWELL_REQUIRE(setup, "that OCaml");
  build_ocaml(*setup, "marked.ml");
  expect_true_marks("./program", true);
}

INSTANTIATE_TEST_SUITE_P(Versions, OCamlVersionRegions, testing::Values("4.11", "4.13", "4.14", "5.3"));

TEST_F(OCamlRegions, BuildWithDuneAsNativeCodeAndBytecode) {
  DWELL_REQUIRE(box_.run("dune --version").status == 0, "dune");
  copy_library();
  box_.write("dune-project", "(lang dune 2.0)");
  box_.write("dune", "(executable (name marked) (modules marked) (modes exe byte_complete) (libraries dwell))");
  box_.check("dune build --root . ./marked.exe ./marked.bc.exe @install");
  expect_true_marks("_build/default/marked.exe", true);
  expect_true_marks("_build/default/marked.bc.exe", false);
}

TEST_F(OCamlRegions, AreExactOnDomains) {
  const auto setup = ocaml_setup("5");
  DWELL_REQUIRE(setup, "OCaml 5");
  build_ocaml(*setup, "parallel.ml");
  box_.check("dwell record --quiet -- ./program");
  counted_ = read_counted(box_);
  EXPECT_EQ(calls(), (Counts{{"pairs", 4000}}));
  EXPECT_EQ(counted_.regions["pairs"].allocated_bytes, 4000 * 24'000);
}

}  // namespace
}  // namespace dwell::test
