#include <gmock/gmock.h>

#include <random>
#include <set>

#include "base/error.h"
#include "macho/emulated_program.h"
#include "macho/fixture.h"
#include "support/sandbox.h"
#include "unwind/macho/compact_table.h"

namespace dwell::test {
namespace {

using namespace unwind;

// Compares a walk with the calls that are really under way.
class ShadowCheck {
 public:
  ShadowCheck(const MachFixture& fixture, EmulatedProgram& program)
      : fixture_(fixture), program_(program), unwinder_({program.architecture(), program, program}, *rules_, frames_) {}

  void operator()() {
    const Registers registers = program_.registers();
    if (visited.insert(registers.pc).second) {
      modes.insert(find_compact_entry(program_.file().part(program_.file().image().unwind_info),
                                      EmulatedProgram::kLoadAddress, registers.pc)
                           .encoding >>
                       24 &
                   15);
    }
    // Both with and without the help of the last walk.
    for (int pass = 0; pass < 2; ++pass) {
      if (const std::string fault = fault_in(unwinder_.walk(registers), registers); !fault.empty()) {
        faults.insert(fixture_.describe(registers.pc) + ": " + fault);
      }
      if (pass == 0) unwinder_.forget();
    }
  }

  std::set<uint64_t> visited;
  std::set<uint32_t> modes;
  std::set<std::string> faults;
  bool checks_saved_registers = true;

 private:
  std::string fault_in(const Stack& stack, const Registers& registers) {
    const auto& calls = program_.calls();
    if (stack.stop != StopReason::kRoot) return describe(stack.stop);
    if (stack.frames.size() != calls.size() + 1) return "wrong depth";
    Registers restored = registers;
    for (size_t index = calls.size(); index-- > 0;) {
      const Frame& caller = stack.frames[index];
      if (caller.pc != calls[index].return_address) return "wrong caller " + fixture_.describe(caller.pc);
      if (caller.sp != calls[index].sp) return "wrong stack pointer in " + fixture_.describe(caller.pc);
      if (checks_saved_registers && !restores(stack.frames[index + 1], calls[index], restored)) {
        return "wrong saved register in " + fixture_.describe(caller.pc);
      }
    }
    return "";
  }

  // OCaml 5 keeps its stack pointer in such a register while it calls C.
  bool restores(const Frame& callee, const EmulatedProgram::Call& call, Registers& registers) {
    static const std::vector<unsigned> kOfX86 = {3, 6, 12, 13, 14, 15};
    static const std::vector<unsigned> kOfArm64 = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
    Row row;
    find_row(program_.architecture(), program_.find(callee.pc), callee.site(), row);
    for (const unsigned number : program_.architecture().cpu == Cpu::kX86_64 ? kOfX86 : kOfArm64) {
      uint64_t value = 0;
      uint64_t expected = 0;
      registers.get(number, value);
      const RegisterRule& rule = row.registers[number];
      if (rule.kind == RegisterRule::kAtOffset) program_.read(call.sp + rule.operand, value);
      registers.set(number, value);
      if (call.registers.get(number, expected) && value != expected) return false;
    }
    return true;
  }

  const MachFixture& fixture_;
  EmulatedProgram& program_;
  std::unique_ptr<RuleCache> rules_ = std::make_unique<RuleCache>();
  std::vector<Frame> frames_{256};
  Unwinder unwinder_;
};

struct Build {
  std::string name;
  std::string cpu;
  std::string flags;
  std::set<uint32_t> modes;  // Of compact unwind, which the build is there to exercise.
  bool has_tables = true;
};

void PrintTo(const Build& build, std::ostream* out) { *out << build.name; }

class EveryInstruction : public testing::TestWithParam<Build> {};

TEST_P(EveryInstruction, UnwindsAsTheShadowStackSays) {
  DWELL_REQUIRE(can_build_mach_fixtures(), "clang-19 and llvm-19");
  const Build& build = GetParam();
  const MachFixture fixture(build.cpu, "frames.c", build.flags);
  EmulatedProgram program(fixture.file);
  ShadowCheck check(fixture, program);
  check.checks_saved_registers = build.has_tables;
  EXPECT_TRUE(program.run(fixture.address_of("thread_start"), std::ref(check)));
  EXPECT_THAT(fixture.describe(program.registers().pc), testing::StartsWith("finish+"));
  EXPECT_THAT(check.faults, testing::IsEmpty());
  EXPECT_GT(check.visited.size(), 400U);
  EXPECT_THAT(check.modes, testing::IsSupersetOf(build.modes));
  RecordProperty("instructions", check.visited.size());
}

constexpr const char* kNoTables = "-O2 -fno-unwind-tables -fno-asynchronous-unwind-tables";

INSTANTIATE_TEST_SUITE_P(
    MachO, EveryInstruction,
    testing::Values(Build{"x86_plain", "x86_64", "-O0", {1}}, Build{"x86_optimised", "x86_64", "-O2", {1}},
                    Build{"x86_frameless", "x86_64", "-O2 -fomit-frame-pointer", {1, 2, 3, 4}},
                    Build{"x86_small", "x86_64", "-Oz -fomit-frame-pointer", {2, 4}},
                    Build{"x86_dwarf", "x86_64", "-O2 -DDWARF_ONLY", {4}},
                    Build{"x86_dwarf_frameless", "x86_64", "-O2 -fomit-frame-pointer -DDWARF_ONLY", {4}},
                    Build{"x86_no_tables", "x86_64", kNoTables, {0}, false},
                    Build{"arm64_plain", "arm64", "-O0", {2, 4}}, Build{"arm64_optimised", "arm64", "-O2", {2, 4}},
                    Build{"arm64_frameless", "arm64", "-O2 -fomit-frame-pointer", {2, 3}},
                    Build{"arm64_dwarf", "arm64", "-O2 -DDWARF_ONLY", {3}},
                    Build{"arm64_small", "arm64", "-Oz -mno-outline", {2, 4}},
                    Build{"arm64_no_tables", "arm64", kNoTables, {0}, false}),
    testing::PrintToStringParamName());

TEST(MachO, UnwindsOcamlSequencesAndSignedReturns) {
  DWELL_REQUIRE(can_build_mach_fixtures(), "clang-19 and llvm-19");
  for (const std::string cpu : {"x86_64", "arm64"}) {
    const MachFixture fixture(cpu, "sequences_" + cpu + ".s", "");
    EmulatedProgram program(fixture.file);
    ShadowCheck check(fixture, program);
    EXPECT_TRUE(program.run(fixture.address_of("thread_start"), std::ref(check)));
    EXPECT_THAT(fixture.describe(program.registers().pc), testing::StartsWith("finish+"));
    EXPECT_THAT(check.faults, testing::IsEmpty());
  }
}

TEST(MachO, SurvivesDamagedFiles) {
  DWELL_REQUIRE(can_build_mach_fixtures(), "clang-19 and llvm-19");
  std::mt19937 random(5);
  for (const std::string cpu : {"x86_64", "arm64"}) {
    const std::string file = MachFixture(cpu, "frames.c", "-O2 -fomit-frame-pointer").file;
    int parsed = 0;
    for (int round = 0; round < 300; ++round) {
      std::vector<uint8_t> damaged(file.begin(), file.end());
      for (int count = 0; count < 60; ++count) damaged[random() % 0x1800] = random();
      const Bytes bytes = {damaged.data(), damaged.size(), 0x10000};
      const std::optional<MachImage> image = MachImage::parse(bytes);
      if (!image) continue;
      ++parsed;
      const MachCode code(*image, bytes, bytes.from(image->function_starts.address), 1);
      for (int count = 0; count < 100; ++count) {
        Row row;
        const Site site = {bytes.address + random() % 0x1800, count % 2 == 0};
        find_row(cpu == "arm64" ? kAppleArm64 : kX86_64, &code.code(), site, row);
      }
    }
    EXPECT_GT(parsed, 30);
    EXPECT_LT(parsed, 300);
  }
}

}  // namespace
}  // namespace dwell::test
