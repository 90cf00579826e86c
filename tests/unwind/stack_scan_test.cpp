#include "unwind/ocaml/stack_scan.h"

#include <gmock/gmock.h>

#include <array>
#include <vector>

#include "agent/random.h"

namespace dwell::unwind {
namespace {

using testing::ElementsAre;

// A made-up process: its code, a callback's code, and then the stack.
class StackScanTest : public testing::Test, Memory {
 protected:
  static constexpr uint64_t kCode = 0x1000;
  static constexpr uint64_t kCallback = kCode + 1024;
  static constexpr uint64_t kStack = kCallback + 8;
  static constexpr int32_t kPush = 1000;
  static constexpr int32_t kStop = 2000;
  static constexpr uint64_t kBlock = 0x9000;
  static constexpr uint64_t kZero = 1;

  StackScan scan_of(const std::vector<uint64_t>& stack, std::optional<uint64_t> pc) {
    image_.callback = kStop;
    std::ranges::copy(stack, image_.stack.begin());
    const LoadedBytecode program = {{bytes_around(0).data, sizeof image_.code, kCode}, kPush, kStop, true};
    return {*this, program, {kStack - 8, kStack + 8 * stack.size()}, kStack, pc};
  }

  static std::vector<uint64_t> run_of(StackScan& scan) {
    std::vector<uint64_t> offsets(100);
    offsets.resize(scan.read_run(offsets, true));
    for (uint64_t& offset : offsets) offset -= kCode;
    return offsets;
  }

  struct {
    std::array<int32_t, 256> code;
    uint64_t callback;
    std::array<uint64_t, 64> stack;
  } image_ = {};

 private:
  Bytes bytes_around(uint64_t /*address*/) override {
    return {reinterpret_cast<const uint8_t*>(&image_), sizeof image_, kCode};
  }
};

TEST_F(StackScanTest, StartsFromTheSavedPositionWithoutRegisters) {
  StackScan scan = scan_of({kBlock, kCode + 40, 7, kCode + 400, kBlock, kZero}, std::nullopt);
  EXPECT_TRUE(scan.has_saved(kCode + 36));
  EXPECT_FALSE(scan.has_saved(kCode + 80));
  EXPECT_THAT(run_of(scan), ElementsAre(39, 399));
}

TEST_F(StackScanTest, PassesOverHandlersOfBothLayouts) {
  StackScan scan = scan_of(
      {kCode + 100, 9, kBlock, kZero, kCode + 200, kStack + 80, kBlock, kZero, kCode + 400, kBlock, kZero}, kCode + 8);
  EXPECT_THAT(run_of(scan), ElementsAre(8, 399));
}

TEST_F(StackScanTest, PassesOverAnEarlyReturnAddressButNotAConstantLikeIt) {
  const std::vector<uint64_t> stack = {3, 3, 3, 3, kCode + 80, kBlock, kZero};
  image_.code[10] = 10;
  StackScan plain = scan_of(stack, kCode + 60);
  EXPECT_THAT(run_of(plain), ElementsAre(60, 79));
  image_.code[9] = kPush;
  StackScan pushed = scan_of(stack, kCode + 60);
  EXPECT_THAT(run_of(pushed), ElementsAre(60));
}

TEST_F(StackScanTest, EndsARunAtACallback) {
  StackScan scan = scan_of({kCallback, kZero, kZero, kBlock, kCode + 40, 7, kCode + 400, kBlock, kZero}, kCode + 8);
  EXPECT_THAT(run_of(scan), ElementsAre(8));
  EXPECT_THAT(run_of(scan), ElementsAre(39, 399));
}

TEST_F(StackScanTest, GivesOnlyCodeFromAnyStack) {
  agent::Random random(1);
  const auto random_word = [&] { return random.below(3) == 0 ? kZero : kCode + 4 * random.below(400); };
  for (int round = 0; round < 300; ++round) {
    for (int32_t& word : image_.code) word = random.below(4) == 0 ? kPush : random.below(64);
    std::ranges::generate(image_.stack, random_word);
    StackScan scan = scan_of({random_word(), random_word(), random_word(), random_word()}, kCode + 4);
    for (const uint64_t offset : run_of(scan)) ASSERT_LE(offset + 1, sizeof image_.code);
  }
}

}  // namespace
}  // namespace dwell::unwind
