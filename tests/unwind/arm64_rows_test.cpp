// The way from a PLT stub through glibc's lazy binder, which samples hit too seldom to test it.

#include <gtest/gtest.h>

#include <array>

#include "unwind/arm64/rows.h"

namespace dwell::test {

using unwind::RegisterRule;

TEST(Arm64Rows, TheLazyEntryPushesTwoWords) {
  // bti c; stp x16, x30, [sp, #-16]!; adrp x16; ldr x17; add x16; br x17
  const std::array<uint32_t, 6> code = {0xd503245f, 0xa9bf7bf0, 0xf00000f0, 0xf947fe11, 0x913fe210, 0xd61f0220};
  const unwind::Bytes text = {reinterpret_cast<const uint8_t*>(code.data()), sizeof code, 0x1000};
  for (size_t place = 0; place < code.size(); ++place) {
    unwind::Row row;
    ASSERT_TRUE(unwind::arm64::stub_row(text, {0x1000 + 4 * place, true}, row)) << place;
    EXPECT_EQ(row.cfa.offset, place < 2 ? 0 : 16) << place;
    EXPECT_EQ(row.registers[unwind::arm64::kLr].kind, RegisterRule::kSame) << place;
  }
}

TEST(Arm64Rows, TheLazyBinderBeginsBelowThoseWords) {
  // bti c; stp x8, x9, [sp, #-208]!
  const std::array<uint32_t, 2> code = {0xd503245f, 0xa9b327e8};
  unwind::Row row;
  ASSERT_TRUE(unwind::arm64::stub_row({reinterpret_cast<const uint8_t*>(code.data()), sizeof code, 0x1000},
                                      {0x1000, true}, row));
  EXPECT_EQ(row.cfa.offset, 16);
}

TEST(Arm64Rows, TheLazyBinderReadsNothingBelowTheStack) {
  const auto mended = [](int32_t cfa_offset) {
    unwind::Row row = {.cfa = {.base = unwind::arm64::kSp, .offset = cfa_offset}};
    row.registers[unwind::arm64::kLr] = {RegisterRule::kAtOffset, 8};
    unwind::arm64::mend_row({}, {0x1000, true}, row);
    return row;
  };
  EXPECT_EQ(mended(208).cfa.offset, 224);
  EXPECT_EQ(mended(208).registers[unwind::arm64::kLr].operand, -8);
  // At its last instruction, everything is popped.
  EXPECT_EQ(mended(-16).cfa.offset, 0);
  EXPECT_EQ(mended(-16).registers[unwind::arm64::kLr].kind, RegisterRule::kSame);
}

}  // namespace dwell::test
