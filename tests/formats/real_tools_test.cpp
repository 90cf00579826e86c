// Files that other profilers make here and now, checked against what those tools say of them.

#include <fmt/core.h>

#include "formats/helpers.h"
#include "formats/scan.h"
#include "support/ocaml.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Key;

constexpr std::string_view kWorkload = R"(
  #include <stdlib.h>
  #include <time.h>
  volatile long sink;
  void* volatile kept;
  __attribute__((noinline)) void spin(long turns) { for (long i = 0; i < turns; ++i) sink = sink + i; }
  __attribute__((noinline)) void descend(int depth) { if (depth > 0) descend(depth - 1); sink = sink + 1; }
  __attribute__((noinline)) void hold(void) { kept = malloc(70000); sink = 0; }
  __attribute__((noinline)) void churn(void) { kept = malloc(300); free(kept); sink = 0; }
  int main(int argc, char** argv) {
    for (int i = 0; i < 5; ++i) { descend(9); churn(); }
    hold();
    spin(1000);
    while (argc > 1 && clock() < CLOCKS_PER_SEC / 3) spin(1000000);
    return argv == 0;
  }
)";

class RealTool : public testing::Test {
 protected:
  bool has(const std::string& program) const { return sandbox.run("command -v " + program).status == 0; }

  void compile(const std::string& flags) const {
    sandbox.write("work.c", kWorkload);
    sandbox.check("cc -O1 -gdwarf-4 -fno-omit-frame-pointer work.c -o work " + flags);
  }

  Profile read(const std::string& name, bool with_binary = false) const {
    return read_profile(sandbox.path(name), {.binary = with_binary ? sandbox.path("work") : ""});
  }

  int64_t number_from(const std::string& script) const { return std::stoll(sandbox.check(script)); }

  Sandbox sandbox;
};

int64_t weight_ending_in(const Folded& stacks, const std::string& frames) {
  int64_t weight = 0;
  for (const auto& [stack, stack_weight] : stacks) weight += (";" + stack).ends_with(";" + frames) ? stack_weight : 0;
  return weight;
}

TEST_F(RealTool, PerfScriptInItsManyForms) {
  DWELL_REQUIRE(has("perf"), "perf");
  compile("");
  const std::string record = "perf record -q -N -e cpu-clock:u -F 500 ";
  if (sandbox.run(record + "--call-graph dwarf,1024 ./work long").status != 0)
    GTEST_SKIP() << "perf may not record here";
  const int64_t periods = number_from("perf script -G -F period | awk '{ sum += $1 } END { printf \"%.0f\", sum }'");
  const int64_t samples = number_from("perf script -G -F period | wc -l");

  const Profile direct = read("perf.data");
  EXPECT_EQ(direct.unit(), Unit::kNanoseconds);
  EXPECT_EQ(total_of(fold(direct)), periods);
  EXPECT_GT(share_of(fold(direct), "main;spin"), 80);
  for (const char* options : {"", "--header", "--ns -F +pid", "-F -time", "-F -event", "-F -period", "-F -dso,-symoff",
                              "-F -comm", "--show-mmap-events --show-task-events"}) {
    sandbox.check(fmt::format("perf script {} > script.txt", options));
    const Profile profile = read("script.txt");
    EXPECT_EQ(sample_count(profile), samples) << options;
    EXPECT_EQ(weight_ending_in(fold_counts(profile), "main;spin"), weight_ending_in(fold_counts(direct), "main;spin"))
        << options;
    EXPECT_THAT(profile.recording.notes, testing::IsEmpty()) << options;
  }
  sandbox.check("perf script -G > flat.txt");
  EXPECT_EQ(fold(read("flat.txt")).at("spin"), weight_ending_in(fold(direct), "spin"));

  sandbox.check("head -c 200 perf.data > cut.data");
  EXPECT_ANY_THROW(read("cut.data"));
}

#ifdef __linux__
TEST_F(RealTool, PerfsUnknownFramesAreNamedOnlyFromTheBinaryGiven) {
  compile("-pie");
  const std::string address = sandbox.check("nm work | awk '$3 == \"spin\" { printf \"%s\", $1 }'");
  sandbox.write("s.txt", fmt::format("work 1 1.0: 5 cycles:\n\t{} [unknown] ({})\n", address, sandbox.path("work")));
  EXPECT_EQ(fold(read("s.txt")), (Folded{{"[work]", 5}}));
  EXPECT_EQ(fold(read("s.txt", true)), (Folded{{"spin", 5}}));
}

TEST_F(RealTool, GperftoolsCpu) {
  compile("");
  const Outcome outcome = sandbox.run("LD_PRELOAD=libprofiler.so.0 CPUPROFILE=cpu.prof ./work long");
  DWELL_REQUIRE(contains(outcome.err, "PROFILE:"), "gperftools");
  const Profile profile = read("cpu.prof", true);
  EXPECT_EQ(sample_count(profile), std::stoll(outcome.err.substr(outcome.err.find("= ") + 2)));
  EXPECT_EQ(total_of(fold(profile)), sample_count(profile) * 10'000'000);
  EXPECT_GT(share_of(fold(profile), "spin"), 70);
  EXPECT_EQ(share_of(fold(profile), "spin;spin"), 0);

  sandbox.check("cp work copy && mv copy work");
  EXPECT_THAT(read("cpu.prof").recording.notes, Contains(HasSubstr("is not the file that ran")));
}

TEST_F(RealTool, GperftoolsHeap) {
  compile("");
  DWELL_REQUIRE(contains(sandbox.run("LD_PRELOAD=libtcmalloc.so.4 HEAPPROFILE=heap ./work").err, "Dumping"),
                "gperftools");
  Profile profile = read("heap.0001.heap", true);
  EXPECT_EQ(weight_ending_in(fold(profile), "main;hold"), 70000);
  EXPECT_EQ(weight_ending_in(fold(profile), "main;churn"), 0);
  EXPECT_EQ(weight_ending_in(fold_metric(profile, "alloc_space"), "main;churn"), 1500);
  EXPECT_EQ(weight_ending_in(fold_metric(profile, "alloc_objects"), "main;churn"), 5);
}

TEST_F(RealTool, GmonAgreesWithGprof) {
  DWELL_REQUIRE(has("gprof"), "gprof");
  for (const char* linking : {"-pie", "-no-pie"}) {
    compile(fmt::format("-pg -falign-functions=16 {}", linking));
    sandbox.check("./work long && gprof -b -p work > flat.txt");
    const Profile profile = read("gmon.out", true);
    std::map<std::string, uint64_t> calls = calls_by_edge(profile);
    EXPECT_EQ(calls["main>spin"], number_from("awk '$NF == \"spin\" { print $4 }' flat.txt"));
    EXPECT_EQ(calls["main>descend"], 5);
    EXPECT_EQ(calls["descend>descend"], 45);
    EXPECT_EQ(fold(profile).at("spin"), number_from("awk '$NF == \"spin\" { printf \"%.0f\", $3 * 1e9 }' flat.txt"));
  }
  EXPECT_THAT(refusal_of(sandbox.read("gmon.out")), HasSubstr("--binary"));
}

TEST_F(RealTool, Callgrind) {
  DWELL_REQUIRE(has("valgrind"), "valgrind");
  compile("");
  for (const char* options :
       {"", "--dump-instr=yes --collect-jumps=yes --cache-sim=yes", "--compress-strings=no --compress-pos=no"}) {
    sandbox.check(fmt::format("valgrind -q --tool=callgrind {} --callgrind-out-file=out ./work", options));
    const Profile profile = read("out");
    EXPECT_FALSE(profile.recording.cut_short);
    EXPECT_EQ(total_of(fold(profile)), number_from("awk '/^totals:/ { print $2 }' out"));
    EXPECT_EQ(fold(profile).at("spin"),
              number_from("callgrind_annotate --auto=no --threshold=100 out | tr -d , | awk '/:spin / { print $1 }'"));
    EXPECT_EQ(calls_by_edge(profile).at("main>descend"), 5);
    EXPECT_EQ(calls_by_edge(profile).at("descend>descend"), 45);
  }
  EXPECT_TRUE(read_bytes(sandbox.read("out").substr(0, 20'001)).recording.cut_short);
}

TEST_F(RealTool, Cachegrind) {
  DWELL_REQUIRE(has("valgrind"), "valgrind");
  compile("");
  sandbox.check("valgrind -q --tool=cachegrind --cache-sim=yes --cachegrind-out-file=out ./work");
  Profile profile = read("out");
  EXPECT_EQ(profile.recording.format, "cachegrind");
  EXPECT_FALSE(profile.recording.cut_short);
  EXPECT_EQ(total_of(fold(profile)), number_from("awk '/^summary:/ { print $2 }' out"));
  EXPECT_EQ(total_of(fold_metric(profile, "Dr")), number_from("awk '/^summary:/ { print $5 }' out"));
  EXPECT_THAT(fold(profile), Contains(Key("spin")));
}
#endif

TEST_F(RealTool, GoProfiles) {
  DWELL_REQUIRE(go_setup(), "Go");
  sandbox.write("main.go", R"(package main
    import ("os"; "runtime"; "runtime/pprof"; "time")
    var kept [][]byte
    func step(n int) int { return n*n%7 }
    //go:noinline
    func spin() (sum int) { for i := 0; i < 1e6; i++ { sum += step(i) }; return }
    func main() {
      cpu, _ := os.Create("cpu.pb.gz")
      pprof.StartCPUProfile(cpu)
      for start := time.Now(); time.Since(start) < time.Second/2; { spin() }
      pprof.StopCPUProfile()
      for i := 0; i < 20; i++ { kept = append(kept, make([]byte, 1<<20)) }
      runtime.GC()
      heap, _ := os.Create("heap.pb.gz")
      pprof.WriteHeapProfile(heap)
    })");
  sandbox.check(*go_setup() + "go run main.go");
  for (const char* file : {"cpu.pb.gz", "heap.pb.gz"}) {
    const Folded stacks = fold(read(file));
    const PprofTop top = go_pprof_top(sandbox, file);
    EXPECT_EQ(total_of(stacks), total_of(top.self)) << file;
    for (const auto& [name, self] : top.self) EXPECT_EQ(weight_ending_in(stacks, name), self) << name;
    EXPECT_GT(share_of(stacks, "main.main"), 0);
  }
}

TEST_F(RealTool, Ocamlprof) {
  const std::optional<std::string> ocaml = ocaml_setup("4.13");
  DWELL_REQUIRE(ocaml, "OCaml 4.13");
  sandbox.write("ledger.ml",
                "let rec down n = if n > 0 then down (n - 1)\nlet once () = down 1234\nlet () = once ()\n");
  sandbox.check(*ocaml + "ocamlcp -P f ledger.ml -o ledger && ./ledger");
  EXPECT_EQ(fold(read("ocamlprof.dump")),
            (Folded{{"Ledger;Ledger.(counter 1)", 1235}, {"Ledger;Ledger.(counter 2)", 1}}));
}

}  // namespace
}  // namespace dwell::test
