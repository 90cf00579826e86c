#include <gmock/gmock.h>

#include "agent/macos/entry/obstacle.h"
#include "mach/mach_sandbox.h"

namespace dwell::test {
namespace {

constexpr uint32_t kHardenedRuntime = 0x10000;

void expect_report_of_sample_tool(const Profile& profile) {
  EXPECT_EQ(fold(profile), (Folded{{"start;seen_by_sample", 20'000'000}, {"start;__semwait_signal", 10'000'000}}));
  EXPECT_EQ(profile.metrics.front().name, "wall");
  EXPECT_THAT(profile.recording.notes, testing::Contains(testing::HasSubstr("/usr/bin/sample took these samples")));
}

TEST_F(FakeMac, HidesItsVariablesFromTheProgram) {
  EXPECT_EQ(run("env -i A=1 B=2 $record cpu out.dwell ./program environment").out, "A=1 0\nB=2 0\n");
  EXPECT_EQ(run("env -i $record cpu out.dwell ./program environment").out, "");
}

TEST_F(FakeMac, KeepsTheLibraryFromChildrenThatWouldDieOfIt) {
  sandbox_.check("clang-19 -target arm64-apple-macos13 -fuse-ld=lld -nostdlib -Wl,-e,_in_plugin plugin.c -o foreign");
  EXPECT_EQ(run("$record cpu out.dwell ./program other ./foreign").status, 0);
  EXPECT_EQ(run("$record cpu out.dwell ./program other /bin/sh -c '! env | grep -e DYLD -e DWELL_MAIL'").status, 0);
}

TEST_F(FakeMac, GoesRoundEnvToAScriptsInterpreter) {
  sandbox_.write("light.script", "#!/usr/bin/env program\n");
  EXPECT_EQ(run("chmod +x light.script; PATH=$PWD:$PATH $record cpu out.dwell light.script").status, 7);
  EXPECT_GT(share_of(stacks_, "light;spin"), 50);
}

TEST_F(FakeMac, UsesSampleForAHardenedProgram) {
  sandbox_.write("program", with_signing_flags(sandbox_.read("program"), kHardenedRuntime));
  const Outcome outcome = run("chmod +x program; $record cpu out.dwell ./program light");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT(outcome.err, testing::HasSubstr("dwell: using /usr/bin/sample, because macOS protects"));
  EXPECT_EQ(sandbox_.read("sample.arguments"), "604800 1 -mayDie -fullPaths -file\n");
  expect_report_of_sample_tool(profile_);

  EXPECT_EQ(run("SAMPLE_REFUSES=1 $record cpu out.dwell ./program light").status, 7);
  EXPECT_THAT(notes(), testing::HasSubstr("wrote no report: sample cannot examine process"));
  EXPECT_EQ(share_of(stacks_, "[unsampled]"), 100);
}

TEST_F(FakeMac, UsesSampleWhenNoPortComes) {
  // With the first, the kernel would kill the program for sending its port.
  for (const std::string fault :
       {"FAKE_SIGNING_FLAGS=0x10000", "FAKE_REFUSE=task_threads", "FAKE_REFUSE=bootstrap_check_in"}) {
    SCOPED_TRACE(fault);
    EXPECT_EQ(run(fault + " $record cpu out.dwell ./program wait").status, 7);
    expect_report_of_sample_tool(profile_);
  }
}

TEST_F(FakeMac, UsesSampleWhenAttachingIsRefused) {
  for (const std::string fault : {"FAKE_REFUSE=task_for_pid", "FAKE_ROSETTA=1"}) {
    SCOPED_TRACE(fault);
    EXPECT_EQ(
        run("dyld wait & " + fault + " $record cpu out.dwell --pid $! 0.5; status=$?; kill $!; exit $status").status,
        0);
    EXPECT_EQ(sandbox_.read("sample.arguments"), "1 1 -mayDie -fullPaths -file\n");
    expect_report_of_sample_tool(profile_);
  }
  const Outcome outcome = run("true & wait; $record cpu out.dwell --pid $!");
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, testing::HasSubstr("there is no process"));
}

TEST_F(FakeMac, KnowsWhichFilesCanTakeTheLibrary) {
  using agent::Obstacle;
  sandbox_.check("clang-19 -target arm64-apple-macos13 -fuse-ld=lld -nostdlib -Wl,-e,_in_plugin plugin.c -o arm64");
  const std::string plain = sandbox_.read("arm64");
  sandbox_.write("arm64e", std::string(plain).replace(8, 4, "\x02\0\0\x80", 4));
  sandbox_.write("hardened", with_signing_flags(plain, kHardenedRuntime));
  sandbox_.write("validating", with_signing_flags(plain, 0x2000));
  sandbox_.write("platform", std::string(plain).replace(plain.rfind("\xfa\xde\x0c\x02") + 38, 1, "\x0f"));
  sandbox_.write("cut", plain.substr(0, 3));
  sandbox_.write("script", "#! " + sandbox_.path("arm64") + " -x\n");
  sandbox_.write("system_script", "#!" + sandbox_.path("platform"));
  sandbox_.check(
      "llvm-lipo-19 -create program arm64 -output both; llvm-lipo-19 -create arm64 arm64e -output with_arm64e\n"
      "llvm-lipo-19 -create program hardened -output half_hardened; cp arm64 setuid; chmod u+s setuid");

  const std::map<std::string, Obstacle> on_arm64 = {{"arm64", Obstacle::kNone},
                                                    {"both", Obstacle::kNone},
                                                    {"script", Obstacle::kNone},
                                                    {"program", Obstacle::kOtherProcessor},
                                                    {"arm64e", Obstacle::kOtherProcessor},
                                                    {"with_arm64e", Obstacle::kOtherProcessor},
                                                    {"hardened", Obstacle::kProtected},
                                                    {"half_hardened", Obstacle::kProtected},
                                                    {"validating", Obstacle::kProtected},
                                                    {"platform", Obstacle::kProtected},
                                                    {"system_script", Obstacle::kProtected},
                                                    {"setuid", Obstacle::kProtected},
                                                    {"cut", Obstacle::kUnknownFile},
                                                    {"missing", Obstacle::kUnknownFile},
                                                    {".", Obstacle::kUnknownFile}};
  for (const auto& [name, obstacle] : on_arm64) {
    EXPECT_EQ(agent::obstacle_in(sandbox_.path(name).c_str(), unwind::Cpu::kArm64), obstacle) << name;
  }
  EXPECT_EQ(agent::obstacle_in(sandbox_.path("half_hardened").c_str(), unwind::Cpu::kX86_64), Obstacle::kNone);
}

}  // namespace
}  // namespace dwell::test
