// An array as the stack, and tables written here. tests/stepping checks real code.

#include "unwind/unwinder.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace dwell::test {

using ByteList = std::vector<uint8_t>;

class Machine final : public unwind::CodeMap, public unwind::Memory {
 public:
  static constexpr uint64_t kText = 0x1000, kTables = 0x8000, kStack = 0x100000, kFunctionSize = 0x100;
  static constexpr uint64_t kEntryPoint = kText + 0xf00;

  // Version 1, "", factors 1 and -8, column 16; CFA = rsp + 8; return address at CFA - 8.
  Machine() { add_entry({0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1}); }

  // Returns an address inside the new function.
  uint64_t add_function(const ByteList& instructions) {
    const uint64_t start = kText + index_.size() * kFunctionSize;
    index_.push_back({start, kTables + tables_.size()});
    ByteList body;
    append(body, tables_.size() + 4, 4);
    append(body, start, 8);
    append(body, kFunctionSize, 8);
    body.insert(body.end(), instructions.begin(), instructions.end());
    add_entry(body);
    return start + 0x10;
  }

  unwind::Stack walk(uint64_t pc, size_t sp_slot) {
    unwind::Registers registers;
    registers.pc = pc;
    registers.set(unwind::x86_64::kRsp, kStack + 8 * sp_slot);
    code_.text = {text_.data(), text_.size(), kText};
    code_.eh_frame = {tables_.data(), tables_.size(), kTables};
    code_.entry_point = kEntryPoint;
    code_.fde_index = index_;
    return unwinder_.walk(registers);
  }

  const unwind::Code* find(uint64_t address) override { return code_.text.contains(address) ? &code_ : nullptr; }

  std::vector<uint64_t> stack = std::vector<uint64_t>(512);

 private:
  static void append(ByteList& bytes, uint64_t value, int size) {
    for (int index = 0; index < size; ++index) bytes.push_back(value >> 8 * index);
  }

  void add_entry(const ByteList& body) {
    append(tables_, body.size(), 4);
    tables_.insert(tables_.end(), body.begin(), body.end());
  }

  unwind::Bytes bytes_around(uint64_t /*address*/) override {
    return {reinterpret_cast<const uint8_t*>(stack.data()), 8 * stack.size(), kStack};
  }

  ByteList tables_;
  ByteList text_ = ByteList(0x1000, 0xcc);
  std::vector<unwind::FdeIndexEntry> index_;
  unwind::Code code_;
  std::unique_ptr<unwind::RuleCache> rules_ = std::make_unique<unwind::RuleCache>();
  std::vector<unwind::Frame> frames_{100};
  unwind::Unwinder unwinder_{{unwind::kX86_64, *this, *this}, *rules_, frames_};
};

class UnwinderTest : public testing::Test {
 protected:
  Machine machine;
  const uint64_t root = machine.add_function({0x07, 16});       // The return address is undefined.
  const uint64_t two_words = machine.add_function({0x0e, 16});  // CFA = rsp + 16
};

TEST_F(UnwinderTest, ReusesOnlyWhatStillHolds) {
  for (size_t slot = 1; slot < 40; slot += 2) machine.stack[slot] = two_words;
  machine.stack[41] = root;
  EXPECT_EQ(machine.walk(two_words, 0).frames.size(), 22);
  EXPECT_EQ(machine.walk(two_words + 1, 0).unchanged, 21);

  machine.stack[31] = two_words + 2;
  const unwind::Stack changed = machine.walk(two_words, 0);
  EXPECT_EQ(changed.unchanged, 5);
  EXPECT_EQ(changed.frames[5].pc, two_words + 2);
  EXPECT_EQ(changed.frames.size(), 22);
}

TEST_F(UnwinderTest, SaysWhyItStopped) {
  EXPECT_EQ(machine.walk(two_words, 511).stop, StopReason::kUnreadableStack);
  machine.stack[1] = 0xdead0000;
  EXPECT_EQ(machine.walk(two_words, 0).stop, StopReason::kUnknownCode);
  EXPECT_EQ(machine.walk(machine.add_function({0x0d, 3}), 0).stop, StopReason::kMissingRegister);
  EXPECT_EQ(machine.walk(machine.add_function({0x3f}), 0).stop, StopReason::kBadUnwindInfo);
  std::ranges::fill(machine.stack, two_words);
  EXPECT_EQ(machine.walk(two_words, 0).stop, StopReason::kTooDeep);
}

TEST_F(UnwinderTest, IsAtTheRootBeforeAProgramsFirstInstruction) {
  EXPECT_EQ(machine.walk(Machine::kEntryPoint, 0).stop, StopReason::kRoot);
  EXPECT_NE(machine.walk(Machine::kEntryPoint + 0x30, 0).stop, StopReason::kRoot);
}

TEST_F(UnwinderTest, FollowsASwitchOfStacksButNotACircle) {
  const uint64_t switches = machine.add_function({0x0f, 3, 0x77, 0, 0x06});  // CFA = [rsp]
  machine.stack[100] = Machine::kStack + 8 * 10;
  machine.stack[9] = root;
  EXPECT_EQ(machine.walk(switches, 100).stop, StopReason::kRoot);
  machine.stack[9] = switches;
  machine.stack[10] = Machine::kStack + 8 * 100;
  machine.stack[99] = switches;
  EXPECT_EQ(machine.walk(switches, 100).stop, StopReason::kBadUnwindInfo);
}

TEST(Unwinder, RandomTablesNeverReachARootThatIsNotThere) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    Machine machine;
    ByteList instructions(random() % 24);
    for (uint8_t& byte : instructions) byte = random() % 2 == 0 ? random() % 0x17 : random();
    std::erase(instructions, 0x07);  // This one could mark a root.
    const uint64_t function = machine.add_function(instructions);
    std::ranges::fill(machine.stack, function);
    EXPECT_NE(machine.walk(function, random() % 512).stop, StopReason::kRoot);
  }
}

}  // namespace dwell::test
