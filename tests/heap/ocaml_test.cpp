#include <fmt/core.h>

#include "heap/heap_run.h"
#include "support/ocaml.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Compiler {
  std::string version;
  std::string command = "ocamlopt";

  bool is_native() const { return command == "ocamlopt"; }
};

std::ostream& operator<<(std::ostream& out, const Compiler& compiler) {
  return out << compiler.command << " " << compiler.version;
}

class OCamlHeapRun : public testing::Test, protected HeapRun {
 protected:
  void use(const Compiler& compiler) {
    const std::optional<std::string> setup = ocaml_setup(compiler.version);
    DWELL_REQUIRE(setup, "OCaml " + compiler.version);
    setup_ = *setup;
    compiler_ = compiler.command;
  }

  void build(const std::string& sources) const {
    check(fmt::format("{}{} -g {} -o program", setup_, compiler_, sources));
  }

  std::string setup_;
  std::string compiler_;
};

class OCamlHeapTest : public OCamlHeapRun, public testing::WithParamInterface<Compiler> {
 protected:
  void SetUp() override { use(GetParam()); }

  // Memprof's own blocks would be in the runtime's count, so the truth comes from a run without it.
  void expect_truth(const std::string& command) const {
    EXPECT_THAT(record(command).err, Not(HasSubstr("NOT sampled")));
    expect_bytes(check(command));
  }
};

TEST_P(OCamlHeapTest, WeighsSmallLargeLateAndPeriodicBlocksTruly) {
  build("shares.ml");
  expect_truth("./program mixed 3000");
  if (GetParam().is_native()) expect_truth("./program periodic 1500");
}

TEST_P(OCamlHeapTest, TellsWhatWasPromotedAndLive) {
  build("lifetimes.ml");
  record("./program");
  // OCaml 4.11 has only 700 samples in the smaller list.
  for (const char* metric : {"promoted", "peak", "live"}) {
    EXPECT_THAT(weight("Lifetimes.kept", metric), IsWithinPercent(20, 24e6)) << metric;
    EXPECT_LT(weight("Lifetimes.garbage", metric), 1'000'000) << metric;
  }
  EXPECT_THAT(weight("Lifetimes.at_peak", "peak"), IsWithinPercent(15, 48e6));
  // The collector's tables remain, but the heap's own growth is not counted again.
  EXPECT_LT(weight("Lifetimes.at_peak", "live"), 2'000'000);
  EXPECT_LT(total_of(stacks("malloc")), 4'000'000);
}

TEST_P(OCamlHeapTest, JoinsOCamlAndCFramesAtAnyDepth) {
  build("joined_stubs.c joined.ml");
  for (const size_t depth : {3, 500}) {
    record(fmt::format("./program {}", depth));
    std::string descent = "Joined.descend";
    for (size_t level = 0; level < depth; ++level) descent += ";Joined.descend";
    int64_t whole = 0;
    for (const auto& [stack, bytes] : stacks("ocaml")) {
      const size_t at = stack.find(descent);
      const bool is_whole = stack.starts_with("_start;") && at != stack.npos &&
                            stack.find("Joined.descend", at + descent.size()) == stack.npos &&
                            stack.find(";through_c;", at) != stack.npos;
      if (is_whole && stack.find("Joined.inner;Joined.late") != stack.npos) whole += bytes;
    }
    EXPECT_THAT(whole, IsWithinPercent(15, 40e6)) << depth;
    EXPECT_THAT(weight("through_c", "malloc"), IsWithinPercent(3, 40e6));
    EXPECT_EQ(weight("through_c", "malloc"), weight(descent, "malloc"));
  }
}

TEST_P(OCamlHeapTest, FollowsThreadsAndFork) {
  const std::string suffix = GetParam().is_native() ? "cmxa" : "cma";
  build(fmt::format("-I +unix -I +threads unix.{0} threads.{0} family.ml", suffix));
  for (const auto& [part, bytes] : parse_folded(record("./program").out)) {
    EXPECT_THAT(weight(part), IsWithinPercent(10, bytes)) << part;
  }
}

TEST_P(OCamlHeapTest, LeavesMemprofToAProgramThatUsesIt) {
  build("own_memprof.ml");
  for (const std::string command : {"./program start", "./program stop"}) {
    const Outcome outcome = record(command);
    EXPECT_EQ(outcome.out, check(command));
    EXPECT_THAT(outcome.err, HasSubstr("The program used Gc.Memprof itself"));
    EXPECT_THAT(weight("Own_memprof.before"), IsWithinPercent(20, 24e6));
  }
}

INSTANTIATE_TEST_SUITE_P(Compilers, OCamlHeapTest,
                         testing::Values(Compiler{"4.11"}, Compiler{"4.13"}, Compiler{"4.14"}, Compiler{"5.3"},
                                         Compiler{"4.13", "ocamlc -custom"}, Compiler{"5.3", "ocamlc -custom"}),
                         [](const auto& tested) {
                           std::string name = tested.param.version + (tested.param.is_native() ? "" : "_bytecode");
                           std::ranges::replace(name, '.', '_');
                           return name;
                         });

class OCaml413HeapTest : public OCamlHeapRun {
  void SetUp() override { use({"4.13"}); }
};

TEST_F(OCaml413HeapTest, HasAUsefulProfileOfOneMegabyte) {
  build("shares.ml");
  record("./program mixed 1");
  const Folded truth = parse_folded(check("./program mixed 1"));
  ASSERT_LT(total_of(truth), 1'100'000);
  EXPECT_THAT(weight("Shares.small"), IsWithinPercent(20, truth.at("Shares.small")));
  EXPECT_THAT(weight("Shares.large"), IsWithinPercent(1, truth.at("Shares.large")));
}

TEST_F(OCaml413HeapTest, TellsCombinedAllocationsApartByLine) {
  build("joined_stubs.c joined.ml");
  record("./program 0");
  const std::string lines = check("dwell report heap.dwell --view lines --focus combined");
  EXPECT_THAT(lines, testing::ContainsRegex("7[0-9]\\.[0-9]%[^\n]*joined.ml:25"));
  EXPECT_THAT(lines, testing::ContainsRegex("2[0-9]\\.[0-9]%[^\n]*joined.ml:24"));
}

TEST_F(OCaml413HeapTest, LosesNothingUnderADeepRecursion) {
  write("deep.ml",
        "let rec build n = if n = 0 then [] else n :: build (n - 1)\n"
        "let () = for _ = 1 to 20 do ignore (Sys.opaque_identity (build 20_000)) done");
  build("deep.ml");
  EXPECT_THAT(record("./program").err, Not(HasSubstr("Dropped")));
  // Such stacks are sampled seldom.
  EXPECT_THAT(weight("Deep.entry;Deep.build"), IsWithinPercent(40, 9.6e6));
}

// There, the function that calls malloc for the heap is inlined in this one.
TEST_F(OCaml413HeapTest, LeavesOutTheGrowthOfAHeapThatClangCompiled) {
  write("stubs.c",
        "#include <stdlib.h>\nvoid* volatile kept;\n"
        "__attribute__((noipa)) static void caml_alloc_shr_aux(void) { kept = malloc(7000000); }\n"
        "long grow(void) { caml_alloc_shr_aux(); kept = malloc(5000000); return 1; }");
  write("grow.ml", R"(external grow : unit -> unit = "grow" let () = grow ())");
  build("stubs.c grow.ml");
  record("./program");
  EXPECT_EQ(weight("grow", "malloc"), 5'000'000);
}

TEST_F(OCaml413HeapTest, SamplesAStrippedProgram) {
  build("shares.ml");
  check("strip program");
  record("./program large 100");
  EXPECT_THAT(weight("Shares.large"), IsWithinPercent(7, 1e9));
  EXPECT_LT(total_of(stacks("malloc")), 10'000'000);
}

class OCaml53HeapTest : public OCamlHeapRun {
  void SetUp() override { use({"5.3"}); }
};

TEST_F(OCaml53HeapTest, CoversEveryDomainAndFiber) {
  build("domains.ml");
  for (const auto& [part, bytes] : parse_folded(record("./program").out)) {
    EXPECT_THAT(weight(part), IsWithinPercent(12, bytes)) << part;
  }
  for (const auto& [stack, bytes] : stacks()) {
    if (stack.ends_with("Domains.in_fiber")) {
      EXPECT_THAT(stack, testing::MatchesRegex("_start;.*Domains.handled;.*Domains.handled;.*"));
    }
  }
}

TEST_F(OCaml53HeapTest, SaysFirstThatAProgramWithNoSymbolsIsNotSampled) {
  build("-ccopt -Wl,--no-export-dynamic lifetimes.ml");
  check("strip program");
  const std::string summary = record("./program").err;
  EXPECT_THAT(summary.substr(0, summary.find("Self")),
              HasSubstr("The OCaml heap of program is NOT sampled: it is stripped"));
}

TEST_F(OCamlHeapRun, SaysFirstThatAnOldRuntimeIsNotSampled) {
  use({"4.06", "ocamlc"});
  if (IsSkipped() || HasFailure()) return;
  build("lifetimes.ml");
  const std::string summary = record("ocamlrun program", setup_).err;
  EXPECT_THAT(summary.substr(0, summary.find("Self")), HasSubstr("NOT sampled: that needs Memprof"));
  EXPECT_GT(total_of(stacks("malloc")), 72'000'000);
}

TEST_F(OCaml413HeapTest, LeavesTheToplevelWorking) {
  write("script.ml", "#load \"unix.cma\";; print_int (List.length (List.init 100_000 (fun _ -> Unix.getpid ())))");
  EXPECT_EQ(record("ocaml script.ml", setup_).out, "100000");
  EXPECT_GT(total_of(stacks("ocaml")), 2'400'000);
}

}  // namespace
}  // namespace dwell::test
