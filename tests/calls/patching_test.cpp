#include <fmt/core.h>

#include <random>

#include "calls/counting.h"

namespace dwell::test {
namespace {

TEST_F(Calls, KeepRegistersAndReturnAddressesAndListWhatIsUncounted) {
  box_.check("gcc awkward.s -o program && ./program");
  record("-- ./program");
  Counted counted = read_counted(box_);
  for (const char* name :
       {"padded", "tight_loop", "three_bytes", "main>calls_at_once", "calls_at_once>where_from", "reads_data"}) {
    EXPECT_EQ(counted.calls[name], 2) << name;
  }
  EXPECT_THAT(counted.notes, testing::HasSubstr("cannot be patched safely: one_byte, table_target."));
  EXPECT_FALSE(counted.calls.contains("one_byte"));
  EXPECT_FALSE(counted.calls.contains("table_target"));

  // It needs room in a neighbour, which must not be counted for that.
  record("--only three_bytes -- ./program");
  EXPECT_EQ(read_counted(box_).calls, (Counts{{"three_bytes", 2}, {"main>three_bytes", 2}}));
}

// Writes a program of random functions, dense with short branches and early calls. All of them stir %rax, callers count
// their calls, and %rbx is the fuel that ends loops and recursion.
class RandomProgram {
 public:
  static constexpr int kFunctions = 400;

  explicit RandomProgram(unsigned seed) : random_(seed) {}

  std::string assembly() {
    for (int function = 0; function < kFunctions; ++function) add_function(function);
    text_ += ".globl run\nrun: push %rbx; push %r12; mov $1, %eax; lea leaf(%rip), %r12\n";
    for (int function = 0; function < kFunctions; ++function) text_ += "mov $40, %ebx\n" + transfer("call", function);
    return text_ + "pop %r12; pop %rbx; ret\n.type leaf, @function\nleaf: lea 3(%rax, %rax, 2), %rax; ret\n" +
           ".size leaf, . - leaf\n.data\nword: .quad 5\n.section .note.GNU-stack, \"\", @progbits\n";
  }

 private:
  int below(int limit) { return random_() % limit; }

  static std::string transfer(const char* how, int function) {
    return fmt::format("incq calls+{}(%rip); {} f{}\n", 8 * function, how, function);
  }

  std::string instruction(int function, int length) {
    const std::string label = fmt::format(".Lf{}_{}", function, below(length));
    switch (below(12)) {
      case 0:
      case 1:
        return fmt::format("dec %ebx; jg {}\n", label);
      case 2:
        return fmt::format("dec %ebx; {{disp32}} jg {}\n", label);
      case 3:
        return fmt::format("test $1, %al; jz .Lf{}_{}\n", function, length);
      case 4:
        return "dec %ebx; jle 1f\n" + transfer("call", below(kFunctions)) + "1:\n";
      case 5:
        return "dec %ebx; jle 1f\n" + transfer("jmp", (function + 1 + below(9)) % kFunctions) + "1:\n";
      case 6:
        return below(2) == 0 ? "call leaf\n" : "call *%r12\n";
      case 7:
        return below(2) == 0 ? "add word(%rip), %rax\n" : "imul $77, word(%rip), %ecx; add %ecx, %eax\n";
      case 8:
        return "cwtl\n";
      case 9:
        return "rol $7, %rax\n";
      default:
        return "inc %eax\n";
    }
  }

  void add_function(int function) {
    const int length = below(50) == 0 ? 0 : 1 + below(8);
    text_ += fmt::format(".p2align {0}\n.type f{1}, @function\nf{1}:\n", below(3) == 0 ? 4 : 0, function);
    for (int index = 0; index < length; ++index) {
      text_ += fmt::format(".Lf{}_{}: {}", function, index, instruction(function, length));
    }
    text_ += fmt::format(".Lf{0}_{1}: ret\n.size f{0}, . - f{0}\n", function, length);
  }

  std::mt19937 random_;
  std::string text_;
};

TEST_F(Calls, AreExactOrListedForRandomCode) {
  box_.write("main.c", fmt::format(R"(#include <stdio.h>
      long calls[{0}], run(void);
      int main(void) {{
        printf("result %ld\n", run());
        for (int i = 0; i < {0}; ++i) printf("f%d %ld\n", i, calls[i]);
      }})",
                                   RandomProgram::kFunctions));
  for (unsigned seed = 1; seed <= 12; ++seed) {
    box_.write("random.s", RandomProgram(seed).assembly());
    const std::string expected = box_.check("gcc main.c random.s -o program && ./program");
    const bool counts_all = seed % 4 != 0;
    ASSERT_EQ(record(counts_all ? "-- ./program" : "--only '7$' -- ./program"), expected) << "seed " << seed;
    Counted counted = read_counted(box_);
    int uncounted = 0;
    for (const auto& [name, calls] : parse_counts(expected)) {
      if (counted.calls.contains(name)) {
        EXPECT_EQ(counted.calls[name], calls) << name << ", seed " << seed;
      } else if (name != "result" && (counts_all || name.ends_with('7'))) {
        ++uncounted;
        EXPECT_THAT(counted.notes, testing::ContainsRegex(" " + name + "[,.]"));
      }
    }
    EXPECT_LT(uncounted, RandomProgram::kFunctions / 10);
  }
}

}  // namespace
}  // namespace dwell::test
