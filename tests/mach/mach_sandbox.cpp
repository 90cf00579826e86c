#include "mach/mach_sandbox.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "base/error.h"
#include "formats/read.h"
#include "support/paths.h"

namespace dwell::test {

void FakeMac::SetUp() {
  DWELL_REQUIRE(std::filesystem::exists(build_path("tests/mach/fake_dyld")), "clang-19, and zig's macOS headers");
  sandbox_.copy_program("mach");
  sandbox_.check(R"(mv mach/* .
    build() { clang-19 -target x86_64-apple-macos13 -O2 -fomit-frame-pointer -fno-stack-protector -fuse-ld=lld -nostdlib \
      -Wl,-headerpad,400,-adhoc_codesign,-e,_$2 $1.c -o $1; }
    build system dyld_start && build plugin in_plugin && build program program_main)");
}

Outcome FakeMac::run(const std::string& script) {
  const Outcome outcome = sandbox_.run(fmt::format(
      "rm -f out.dwell; record='{0}/bin/macos_recorder'; dyld() {{ exec bash -c 'exec -a \"$PWD/program\" \"$@\"' - "
      "'{0}/fake_dyld' \"$@\"; }}\n{1}",
      build_path("tests/mach"), script));
  if (script.find("FAKE_KILL=self") == std::string::npos) {
    EXPECT_THAT(outcome.err, testing::HasSubstr("rights=0 blocks=0 misuses=0"));
  }
  profile_ = std::filesystem::exists(sandbox_.path("out.dwell")) ? read_profile(sandbox_.path("out.dwell")) : Profile();
  stacks_ = fold(profile_);
  return outcome;
}

std::string FakeMac::notes() const { return testing::PrintToString(profile_.recording.notes); }

void FakeMac::expect_true_shares(const std::string& printed) const {
  const Folded truth = parse_folded(printed);
  double sampled = 0;
  for (const auto& [function, ns] : truth) sampled += share_of(stacks_, function + ";spin");
  EXPECT_GT(sampled, 80) << testing::PrintToString(stacks_);
  for (const auto& [function, ns] : truth) {
    const double error = 100 * share_of(stacks_, function + ";spin") / sampled - 100.0 * ns / total_of(truth);
    RecordProperty("error_in_" + function, std::to_string(error));
    EXPECT_NEAR(error, 0, 4) << function;
  }
}

std::string with_signing_flags(std::string file, uint32_t flags) {
  const size_t directory = file.rfind("\xfa\xde\x0c\x02");
  for (int index = 0; index < 4; ++index) file.at(directory + 12 + index) = flags >> (24 - 8 * index);
  return file;
}

}  // namespace dwell::test
