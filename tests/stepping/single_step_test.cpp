// Runs programs one instruction at a time, and checks the unwinder at each against the calls that were really made.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "record/linux/linux_process.h"
#include "support/ocaml.h"
#include "support/workload.h"
#include "unwind/linux/host_registers.h"
#include "unwind/x86_64/decoder.h"

namespace dwell::test {

using Addresses = std::vector<uint64_t>;

// The program stops itself before and after the part to be stepped through.
class Stepper {
 public:
  explicit Stepper(const std::string& program) : pid_(fork()) {
    if (pid_ == 0) {
      ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
      execl(program.c_str(), program.c_str(), nullptr);
      _exit(127);
    }
    waitpid(pid_, nullptr, 0);
    ptrace(PTRACE_CONT, pid_, nullptr, nullptr);
    waitpid(pid_, nullptr, 0);
    process_ = std::make_unique<LinuxProcess>(pid_);
    reusing_.emplace(process_->unwind_target(), *rules_, reused_frames_);
    ptrace(PTRACE_GETREGS, pid_, nullptr, &registers);
  }

  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  ~Stepper() {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  // False at the second stop.
  bool step() {
    int status = 0;
    ptrace(PTRACE_SINGLESTEP, pid_, nullptr, std::exchange(signal_to_deliver, 0));
    waitpid(pid_, &status, 0);
    ptrace(PTRACE_GETREGS, pid_, nullptr, &registers);
    if (WSTOPSIG(status) != SIGTRAP) signal_to_deliver = WSTOPSIG(status);
    return WIFSTOPPED(status) && WSTOPSIG(status) != SIGSTOP;
  }

  uint64_t word_at(uint64_t address) const { return ptrace(PTRACE_PEEKDATA, pid_, address, nullptr); }

  unwind::x86_64::Instruction next_instruction() {
    const std::array<uint64_t, 2> words = {word_at(registers.rip), word_at(registers.rip + 8)};
    unwind::x86_64::Instruction instruction;
    EXPECT_TRUE(decode({reinterpret_cast<const uint8_t*>(words.data()), sizeof words, 0}, instruction)) << where();
    return instruction;
  }

  // Root first; empty unless whole. A walk that reuses the last must agree with one from scratch.
  Addresses walk() {
    process_->begin_walk(pid_);
    const Addresses fresh =
        pcs_of(unwind::Unwinder(process_->unwind_target(), *rules_, frames_).walk(unwind::registers_of(registers)));
    EXPECT_EQ(pcs_of(reusing_->walk(unwind::registers_of(registers))), fresh) << where();
    return fresh;
  }

  std::string where() {
    const Location location = process_->locate(registers.rip, collector_);
    return fmt::format("{}+{:#x}", collector_.profile().modules()[location.module].path, location.address);
  }

  user_regs_struct registers = {};
  int signal_to_deliver = 0;

 private:
  static Addresses pcs_of(const unwind::Stack& stack) {
    Addresses pcs;
    for (const unwind::Frame& frame : stack.frames) pcs.push_back(frame.pc);
    return stack.stop == StopReason::kRoot ? pcs : Addresses();
  }

  pid_t pid_;
  Collector collector_;
  std::unique_ptr<LinuxProcess> process_;
  std::unique_ptr<unwind::RuleCache> rules_ = std::make_unique<unwind::RuleCache>();
  std::vector<unwind::Frame> frames_{2048};
  std::vector<unwind::Frame> reused_frames_{2048};
  std::optional<unwind::Unwinder> reusing_;
};

class SingleStep : public testing::TestWithParam<const char*> {};

TEST_P(SingleStep, MatchesAShadowStack) {
  const Workload box;
  box.check(fmt::format("{} steps.cpp -o steps", GetParam()));
  Stepper stepper(box.path("steps"));
  // The first walk is taken on trust, but each of its frames is confirmed by the return to it, up to main.
  Addresses shadow = stepper.walk();
  ASSERT_FALSE(shadow.empty());
  shadow.pop_back();
  size_t steps = 0;
  for (int mistakes = 0; mistakes < 5; ++steps) {
    const user_regs_struct before = stepper.registers;
    const unwind::x86_64::Instruction instruction = stepper.next_instruction();
    const bool enters_handler = stepper.signal_to_deliver != 0;
    if (!stepper.step()) break;
    const bool leaves_handler = instruction.opcode == 0x0f05 && before.rax == SYS_rt_sigreturn;
    if (stepper.signal_to_deliver != 0) continue;
    if (enters_handler) shadow.push_back(before.rip);
    if (enters_handler || instruction.is_call()) {
      shadow.push_back(stepper.word_at(stepper.registers.rsp));
      EXPECT_TRUE(enters_handler || shadow.back() == before.rip + instruction.length);
    } else if (instruction.opcode == 0xc3 || leaves_handler) {
      ASSERT_EQ(shadow.back(), stepper.registers.rip);
      shadow.pop_back();
    }
    Addresses expected = shadow;
    expected.push_back(stepper.registers.rip);
    const Addresses found = stepper.walk();
    EXPECT_EQ(found, expected) << stepper.where();
    mistakes += found != expected ? 1 : 0;
  }
  EXPECT_GT(steps, 10'000);
}

INSTANTIATE_TEST_SUITE_P(Builds, SingleStep,
                         testing::Values("g++ -O2 -fomit-frame-pointer", "g++ -O0 -fcf-protection -Wl,-z,ibtplt",
                                         "g++ -O2 -static", "clang++-19 -O2 -fuse-ld=lld",
                                         "g++ -O2 -fno-exceptions -fno-asynchronous-unwind-tables -DWITHOUT_TABLES"));

class SingleStepOCaml : public testing::TestWithParam<const char*> {};

// Exceptions and effects leave calls without returning, so the shadow here is the stack that the program began with.
TEST_P(SingleStepOCaml, AlwaysReachesTheSameRoot) {
  const auto setup = ocaml_setup(GetParam());
  DWELL_REQUIRE(setup, fmt::format("OCaml {}", GetParam()));
  const Workload box;
  box.build_ocaml(*setup, fmt::format("steps_stubs.c steps.ml steps{}.ml", GetParam()[0]));
  Stepper stepper(box.path("program"));
  Addresses root = stepper.walk();
  // From _start to caml_start_program.
  ASSERT_GT(root.size(), 8);
  root.resize(7);
  size_t steps = 0;
  std::set<std::string> incomplete;
  for (; stepper.step(); ++steps) {
    Addresses found = stepper.walk();
    if (found.empty()) {
      incomplete.insert(stepper.where());
    } else {
      found.resize(root.size());
      ASSERT_EQ(found, root) << stepper.where();
    }
  }
  EXPECT_GT(steps, 2000);
  // The runtime's tables are wrong for the few instructions with which an exception leaves a fiber.
  EXPECT_LE(incomplete.size(), GetParam()[0] == '5' ? 12 : 0) << fmt::format("{}", fmt::join(incomplete, "\n"));
}

INSTANTIATE_TEST_SUITE_P(Versions, SingleStepOCaml, testing::Values("4.13", "4.14", "5"));

}  // namespace dwell::test
