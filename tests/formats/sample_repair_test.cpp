// `sample` names OCaml code after jump labels, or not at all. Given the Mach-O file, dwell finds the functions.

#include <fmt/core.h>

#include "formats/helpers.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

// As ocamlopt 4.02 wrote it: on Mach-O a label that starts with ".L" is a symbol like any other.
constexpr std::string_view kLabelledAssembly = R"(
  .text
  .globl _main
_main:
  callq _camlLedger__settle_1020
  retq
  .globl _camlLedger__settle_1020
_camlLedger__settle_1020:
  nop
.L1099:
  callq _camlLedger__descend_1008
  .globl _camlLedger__descend_1008
_camlLedger__descend_1008:
  nop
.L1100:
  nop
  nop
  retq
)";

class SampleRepair : public testing::Test {
 protected:
  void SetUp() override {
    DWELL_REQUIRE(sandbox.run("command -v clang-19 && command -v llvm-nm-19").status == 0, "clang and LLVM 19");
    sandbox.write("ledger.s", kLabelledAssembly);
    sandbox.check("clang-19 -target x86_64-apple-macos13 -fuse-ld=lld -nostdlib ledger.s -o ledger");
  }

  // Where the symbol would be with the program loaded at 0x10a000000.
  std::string address(const std::string& symbol, uint64_t offset) const {
    const std::string linked =
        sandbox.check(fmt::format("llvm-nm-19 ledger | awk '$3 == \"{}\" {{ print $1 }}'", symbol));
    return fmt::format("{:#x}", std::stoull(linked, nullptr, 16) + 0xa000000 + offset);
  }

  // The call in settle is its last instruction, so it returns to the first of descend.
  std::string sample_text(const std::string& path, const std::string& root = "main") const {
    return fmt::format(
        "Analysis of sampling ledger (pid 9) every 1 millisecond\nPath: {}\nLoad Address: 0x10a000000\n\nCall graph:\n"
        "    10 Thread_1\n"
        "      10 {}  (in ledger) + 5  [{}]\n"
        "        10 .L1099  (in ledger) + 5  [{}]\n"
        "          5 .L1100  (in ledger) + 0  [{}]\n"
        "          3 ???  (in ledger)  load address 0x10a000000 + 0x1  [{}]\n"
        "          2 camlLedger__descend_1008  (in ledger) + 0  [{}]\n\nTotal number in stack:\n",
        path, root, address("_main", 5), address(".L1099", 5), address(".L1100", 0), address(".L1100", 1),
        address("_camlLedger__descend_1008", 0));
  }

  Sandbox sandbox;
};

TEST_F(SampleRepair, LabelsBecomeTheFunctionsThatHoldThem) {
  const Folded repaired = {{"main;Ledger.settle;Ledger.descend", 10}};
  EXPECT_EQ(fold_counts(read_bytes(sample_text("/Users/*/ledger"), {.binary = sandbox.path("ledger")})), repaired);
  EXPECT_EQ(fold_counts(read_bytes(sample_text(sandbox.path("ledger")))), repaired);
}

TEST_F(SampleRepair, DebugInformationAddsLinesAndInlinedCalls) {
  sandbox.write("app.c",
                "static inline void helper(void) {\n"
                "  __asm__ volatile(\".L7: nop\");\n"
                "}\n"
                "int main(void) { helper(); return 0; }\n");
  sandbox.check(
      "clang-19 -target x86_64-apple-macos13 -O1 -g -c app.c\n"
      "clang-19 -target x86_64-apple-macos13 -fuse-ld=lld -nostdlib app.o -o ledger");
  const std::string text = fmt::format(
      "Analysis of sampling ledger (pid 9) every 1 millisecond\nLoad Address: 0x10a000000\nCall graph:\n"
      "    4 Thread_1\n      4 .L7  (in ledger) + 0  [{}]\n",
      address(".L7", 0));
  const Profile profile = read_bytes(text, {.binary = sandbox.path("ledger")});
  EXPECT_EQ(fold_counts(profile), (Folded{{"main;helper", 4}}));
  EXPECT_EQ(profile.location_of(profile.samples.at(0).stack).line, 2);
}

TEST_F(SampleRepair, WithoutTheBinaryTheyStayAndANoteSaysWhy) {
  const Profile profile = read_bytes(sample_text("/Users/*/ledger"));
  EXPECT_EQ(fold_counts(profile),
            (Folded{{"main;.L1099;.L1100", 5}, {"main;.L1099;[ledger]", 3}, {"main;.L1099;Ledger.descend", 2}}));
  EXPECT_THAT(profile.recording.notes, Contains(HasSubstr("--binary")));
}

TEST_F(SampleRepair, AnotherBuildIsNotUsed) {
  const Profile profile = read_bytes(sample_text(sandbox.path("ledger"), "older_function"));
  EXPECT_EQ(fold_counts(profile).at("older_function;.L1099;.L1100"), 5);
  EXPECT_THAT(profile.recording.notes, Contains(HasSubstr("not the build that ran")));
}

}  // namespace
}  // namespace dwell::test
