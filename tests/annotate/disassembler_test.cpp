#include "binary/disassembler.h"

#include <gmock/gmock.h>

#include <random>

#include "base/error.h"

namespace dwell {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;

std::vector<std::string> disassembled(Architecture architecture, std::string_view code) {
  std::vector<std::string> lines;
  for (const Instruction& instruction : disassemble(architecture, code, 0x1000)) {
    lines.push_back(fmt::format("{:x} {}", instruction.range.start, instruction.text));
    if (instruction.target) lines.back() += fmt::format(" -> {:x}", *instruction.target);
  }
  return lines;
}

TEST(Disassembler, ReadsX86WithBranchTargets) {
  EXPECT_THAT(disassembled(Architecture::kX86_64, "\x48\x89\xe5\xe8\x10\0\0\0\x75\xf6\xff\xd0\x06\xc3"sv),
              ElementsAre("1000 movq    %rsp, %rbp", "1003 callq   0x1018 -> 1018", "1008 jne     0x1000 -> 1000",
                          "100a callq   *%rax", "100c (bad)", "100d retq"));
}

TEST(Disassembler, ReadsArm64WithItsExtensions) {
  EXPECT_THAT(disassembled(
                  Architecture::kArm64,
                  "\x3f\x23\x03\xd5\x20\x00\x02\x8b\x04\x00\x00\x94\xa0\xff\xff\xb5\x41\x00\x20\xf8\xc0\x03\x5f\xd6"sv),
              ElementsAre("1000 paciasp", "1004 add     x0, x1, x2", "1008 bl      0x1018 -> 1018",
                          "100c cbnz    x0, 0x1000 -> 1000", "1010 ldadd   x0, x1, [x2]", "1014 ret"));
}

TEST(Disassembler, CoversAnyBytesExactlyOnce) {
  std::mt19937 random(1);
  for (const Architecture architecture : {Architecture::kX86_64, Architecture::kArm64}) {
    std::string code(50'001, '\0');
    for (char& byte : code) byte = static_cast<char>(random());
    uint64_t next = 0x1000;
    for (const Instruction& instruction : disassemble(architecture, code, next)) {
      ASSERT_EQ(instruction.range.start, next);
      ASSERT_GT(instruction.range.end, next);
      next = instruction.range.end;
    }
    EXPECT_EQ(next, 0x1000 + code.size());
  }
  EXPECT_THROW(disassemble(Architecture::kOther, "code", 0), Error);
}

}  // namespace
}  // namespace dwell
