// --mode alloc, with the library that ./dev cross-macos builds for x86-64.

#include "heap/known_bytes.h"
#include "mach/mach_sandbox.h"
#include "support/ocaml.h"
#include "support/paths.h"
#include "support/workload.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class FakeMacHeap : public FakeMac {
 protected:
  void SetUp() override {
    FakeMac::SetUp();
    if (IsSkipped() || HasFailure()) return;
    build("libmalloc.c -o libmalloc -Wl,-e,_vfree");
    build("operators.c -o operators -Wl,-e,__Znwm");
    build("blocks.c -o program -Wl,-e,_program_main");
  }

  void build(const std::string& arguments) const {
    sandbox_.check(
        "clang-19 -target x86_64-apple-macos13 -O2 -fomit-frame-pointer -fno-stack-protector -fno-builtin "
        "-fno-optimize-sibling-calls -fuse-ld=lld -nostdlib "
        "-Wl,-adhoc_codesign,-fixup_chains,-undefined,dynamic_lookup " +
        arguments);
  }

  Outcome record(const std::string& arguments, const std::string& settings = "") {
    return run(settings + " $record alloc out.dwell ./program " + arguments);
  }

  Folded stacks(const std::string& metric) const {
    return parse_folded(sandbox_.check("dwell export out.dwell --format folded --metric " + metric));
  }
};

TEST_F(FakeMacHeap, CountsEachOfLibmallocsFunctionsOnceAndSeesItsBlockEnd) {
  const Outcome outcome = record("each");
  Folded expected;
  for (const auto& [part, bytes] : parse_folded(outcome.out))
    expected["start;program_main;each_function;" + part] = bytes;
  ASSERT_EQ(expected.size(), 33U) << outcome.err;
  EXPECT_EQ(stacks_, expected);
  EXPECT_EQ(stacks("live"), (Folded{{"start;program_main;each_function;leaks", 70}}));
  EXPECT_THAT(profile_.recording.notes, testing::IsEmpty());
}

TEST_F(FakeMacHeap, WeighsEverySizeTrulyOnMacOS13) {
  expect_known_bytes(record("mixed", "FAKE_MACOS_13=1").out, stacks_);
  std::string recursion = "start;program_main;mixed";
  for (int depth = 0; depth <= 20; ++depth) recursion += ";descend";
  EXPECT_EQ(weight_of(stacks_, recursion + ";grown"), weight_of(stacks_, "grown"));
  EXPECT_EQ(weight_of(stacks_, "mixed;call_back;zoned"), weight_of(stacks_, "zoned"));
  EXPECT_EQ(stacks_["thread_start;objects"], weight_of(stacks_, "objects"));
  EXPECT_THAT(profile_.threads, testing::Contains(testing::Field(&Thread::name, "maker")));
  EXPECT_EQ(total_of(stacks("live")), 0);
}

TEST_F(FakeMacHeap, FollowsForkExecSpawnAndAnOrphan) {
  EXPECT_EQ(record("family").status, 0);
  const std::string main = "start;program_main;";
  EXPECT_EQ(stacks_, (Folded{{main + "family;before_fork", 1000},
                             {main + "family;after_fork", 2000},
                             {main + "in_new_program", 6000},
                             {main + "family;in_orphan", 4000}}));
  // The child's free is not the parent's.
  EXPECT_EQ(stacks("live"), (Folded{{main + "family;before_fork", 1000}}));
}

TEST_F(FakeMacHeap, TellsApartLibrariesThatHaveHadOneAddress) {
  build("allocating_plugin.c -o first -DNAME=in_first -DSIZE=100 -bundle");
  build("allocating_plugin.c -o second -DNAME=in_second -DSIZE=7 -bundle -fno-omit-frame-pointer");
  record("plugins");
  const std::string caller = "start;program_main;plugins;in_plugin;";
  EXPECT_EQ(stacks_, (Folded{{caller + "in_first", 300}, {caller + "in_second", 21}}));
}

TEST_F(FakeMacHeap, SaysWhatItCannotSee) {
  sandbox_.check("clang-19 -target arm64-apple-macos13 -fuse-ld=lld -nostdlib -Wl,-e,_in_plugin plugin.c -o foreign");
  EXPECT_EQ(record("other ./foreign").status, 0);
  EXPECT_THAT(notes(), HasSubstr("The allocations of ./foreign, and of all that it runs, are NOT in this profile"));
  EXPECT_EQ(record("other ./program new").status, 1);
  EXPECT_THAT(notes(), Not(HasSubstr("NOT")));
  record("zone");
  EXPECT_THAT(notes(), HasSubstr("destroyed a malloc zone"));
  build("blocks.c -o program -Wl,-e,_program_main -DOWN_ALLOCATOR");
  record("new");
  EXPECT_THAT(notes(), HasSubstr("program has an allocator linked in (mi_malloc)"));
}

TEST_F(FakeMacHeap, DoesNotRunAHardenedProgram) {
  sandbox_.write("program", with_signing_flags(sandbox_.read("program"), 0x10000));
  const Outcome outcome = record("new", "chmod +x program;");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::StartsWith("dwell: --mode alloc cannot enter the program, because macOS protects"));
}

TEST_F(FakeMacHeap, LeavesTheProgramRunningAndNoMemoryBehindIfKilled) {
  sandbox_.write(
      "record.sh",
      "export RECORDER=$$; exec " + build_path("tests/mach/bin/macos_recorder") +
          R"( alloc cut.dwell ./program after /bin/sh -c 'ls /dev/shm/dwell.$RECORDER.* >name; kill -9 $RECORDER')");
  // The program keeps the pipe open, and so does the process that removes the name.
  EXPECT_EQ(sandbox_.run("sh record.sh | wc -l").out, "10\n");
  const std::string name = sandbox_.read("name");
  ASSERT_THAT(name, testing::StartsWith("/dev/shm/dwell."));
  EXPECT_NE(sandbox_.run("ls " + name).status, 0);
}

TEST_F(FakeMacHeap, HasADoctorForMacOS) {
  sandbox_.check("mkdir -p bin libexec/dwell; ln -s " + build_path("tests/mach/lib") + "; cp " +
                 build_path("tests/mach/bin/*") + " bin");
  build(fmt::format("-isystem {} -I {} {} patient_start.c -o libexec/dwell/patient -Wl,-e,_program_main",
                    tool_path("zig/lib/zig/libc/include/any-macos-any"), source_path("src"),
                    source_path("src/record/doctor/patient.c")));
  const std::string findings = run("FAKE_REFUSE=task_for_pid bin/macos_recorder doctor").out;
  EXPECT_THAT(findings,
              testing::MatchesRegex(
                  "--mode cpu [^\n]*\n--mode wall [^\n]*\n--pid limited [^\n]*\n--mode alloc works [^\n]*\n"));
  EXPECT_THAT(findings, Not(testing::ContainsRegex("Linux|static|kernel")));
}

// Linux's OCaml is all that there is here, so the stand-in gives its programs a Mach-O header.
class FakeMacOCaml : public FakeMacHeap, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    FakeMacHeap::SetUp();
    DWELL_REQUIRE(ocaml_setup(GetParam()), "OCaml " + GetParam());
    sandbox_.copy_program("heap");
  }

  // In `script`, $library is the options that make a program a library.
  void make(const std::string& script) const {
    sandbox_.check(*ocaml_setup(GetParam()) +
                   "library='-shared -Wl,-u,main,-Bsymbolic,-z,now,-z,norelro,--build-id=md5'\n" + script);
  }

  void compile(const std::string& source) const {
    make("ocamlopt -g -runtime-variant _pic domain_state.c heap/" + source + R"( -o linked -ccopt "$library")");
  }

  Outcome record_ocaml(const std::string& arguments, const std::string& settings = "") {
    return record("linked " + arguments, settings + " FAKE_LINKED=linked");
  }

  std::string unprofiled(const std::string& arguments) const {
    return sandbox_.check("FAKE_LINKED=linked exec -a $PWD/program " + build_path("tests/mach/fake_dyld") + " linked " +
                          arguments);
  }
};

TEST_P(FakeMacOCaml, WeighsItsHeapTruly) {
  compile("shares.ml");
  EXPECT_EQ(record_ocaml("mixed 4000").status, 0);
  expect_known_bytes(unprofiled("mixed 4000"), stacks_);
  EXPECT_GT(share_of(stacks_, "start;program_main;main"), 99);
  const Folded from_malloc = stacks("malloc");
  EXPECT_GT(weight_of(from_malloc, "Stdlib.entry"), 0);
  EXPECT_EQ(weight_of(from_malloc, "caml_alloc_for_heap") + weight_of(from_malloc, "caml_shared_try_alloc"), 0);
  EXPECT_THAT(profile_.recording.notes, testing::IsEmpty());
}

TEST_P(FakeMacOCaml, LeavesMemprofToAProgramThatUsesIt) {
  compile("own_memprof.ml");
  EXPECT_EQ(record_ocaml("start").out, unprofiled("start"));
  EXPECT_THAT(notes(), HasSubstr("The program used Gc.Memprof itself"));
  EXPECT_THAT(weight_of(stacks_, "Own_memprof.before"), IsWithinPercent(20, 24e6));

  for (const char* fault : {"FAKE_SIGNING_FLAGS=0x1000", "FAKE_REFUSE=vm_remap"}) {
    EXPECT_EQ(record_ocaml("start", fault).out, unprofiled("start")) << fault;
    EXPECT_THAT(notes(), HasSubstr("The OCaml heap of linked is NOT sampled: the system does not let")) << fault;
  }
}

TEST_P(FakeMacOCaml, NamesBytecodeFunctions) {
  make(R"(ocamlc -g heap/shares.ml -o shares.byte
    ocamlc -make-runtime -runtime-variant _pic heap/shares.cmo domain_state.c -o linked -ccopt "$library")");
  const Outcome outcome = record_ocaml("shares.byte small 10");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(weight_of(stacks_, "Shares.part;Shares.small"), IsWithinPercent(10, 100e6));
  EXPECT_GT(share_of(stacks_, "start;program_main;main"), 99);
}

INSTANTIATE_TEST_SUITE_P(Versions, FakeMacOCaml, testing::Values("4.14", "5.3"),
                         [](const auto& tested) { return "OCaml" + tested.param.substr(0, 1); });

class FakeMacOCaml5 : public FakeMacOCaml {};

TEST_P(FakeMacOCaml5, CoversEveryDomainAndFiber) {
  compile("domains.ml");
  const Folded truth = parse_folded(record_ocaml("").out);
  ASSERT_EQ(truth.size(), 3U);
  for (const auto& [part, bytes] : truth) EXPECT_THAT(weight_of(stacks_, part), IsWithinPercent(15, bytes)) << part;
  for (const auto& [stack, bytes] : stacks_) {
    if (!stack.ends_with("Domains.in_fiber")) continue;
    EXPECT_THAT(stack, testing::MatchesRegex("start;.*Domains.handled;.*Domains.handled;.*"));
  }
}

INSTANTIATE_TEST_SUITE_P(Versions, FakeMacOCaml5, testing::Values("5.3"));

}  // namespace
}  // namespace dwell::test
