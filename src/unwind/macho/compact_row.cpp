#include "unwind/macho/compact_row.h"

#include <algorithm>

#include "unwind/cursor.h"
#include "unwind/frame_trace.h"

// The encodings are those of <mach-o/compact_unwind_encoding.h>.

namespace dwell::unwind {
namespace {

uint32_t field(const CompactEntry& entry, unsigned low, unsigned count) {
  return entry.encoding >> low & ((1U << count) - 1);
}

uint32_t mode_of(const CompactEntry& entry) { return field(entry, 24, 4); }

constexpr std::array kCompactRegisters = {x86_64::kRbx, x86_64::kR12, x86_64::kR13,
                                          x86_64::kR14, x86_64::kR15, x86_64::kRbp};

void add_registers_below_rbp(const CompactEntry& entry, Row& row) {
  const int32_t lowest = -16 - 8 * static_cast<int32_t>(field(entry, 16, 8));
  for (int32_t slot = 0; slot < 5; ++slot) {
    const uint32_t number = field(entry, 3 * slot, 3);
    if (number - 1 >= kCompactRegisters.size()) continue;
    row.registers[kCompactRegisters[number - 1]] = {RegisterRule::kAtOffset, lowest + 8 * slot};
  }
}

// Their order is one number, each digit of which picks among the registers that remain.
bool add_pushed_registers(const CompactEntry& entry, Row& row) {
  auto remaining = kCompactRegisters;
  const uint32_t count = field(entry, 10, 3);
  if (count > remaining.size()) return false;
  std::array<uint32_t, remaining.size()> digits = {};
  uint32_t order = field(entry, 0, 10);
  for (uint32_t slot = count; slot-- > 0; order /= remaining.size() - slot) {
    digits[slot] = order % (remaining.size() - slot);
  }
  for (uint32_t slot = 0; slot < count; ++slot) {
    const auto chosen = remaining.begin() + digits[slot];
    row.registers[*chosen] = {RegisterRule::kAtOffset, -8 - 8 * static_cast<int32_t>(count - slot)};
    std::rotate(chosen, chosen + 1, remaining.end());
  }
  return true;
}

bool x86_compact_row(const Bytes& text, const CompactEntry& entry, Row& row) {
  constexpr uint32_t kRbpFrame = 1, kSmallFrame = 2, kLargeFrame = 3;
  if (mode_of(entry) == kRbpFrame) {
    row = frame_pointer_row(kX86_64);
    add_registers_below_rbp(entry, row);
    return true;
  }
  row = entry_row(kX86_64);
  if (mode_of(entry) == kSmallFrame) {
    // Some compilers give 0 for a function that leaves the stack alone.
    row.cfa.offset = 8 * std::max(field(entry, 16, 8), 1U);
  } else if (mode_of(entry) == kLargeFrame) {
    const auto subtracted = Cursor(text.from(entry.start + field(entry, 16, 8))).read<uint32_t>();
    row.cfa.offset = subtracted + 8 * field(entry, 13, 3);
  } else {
    return false;
  }
  return add_pushed_registers(entry, row);
}

bool arm64_compact_row(const CompactEntry& entry, Row& row) {
  constexpr uint32_t kFrameless = 2, kFrame = 4;
  if (mode_of(entry) == kFrame) {
    row = frame_pointer_row(kArm64);
  } else if (mode_of(entry) == kFrameless) {
    row = entry_row(kArm64);
    row.cfa.offset = 16 * field(entry, 12, 12);
  } else {
    return false;
  }
  // One bit for each pair, from x19 and x20 up.
  int32_t offset = mode_of(entry) == kFrame ? -16 : 0;
  for (unsigned index = 0; index < 10; ++index) {
    if (field(entry, index / 2, 1) != 0) row.registers[19 + index] = {RegisterRule::kAtOffset, offset -= 8};
  }
  return true;
}

}  // namespace

bool compact_row(const Architecture& architecture, const Bytes& text, const CompactEntry& entry, Row& row) {
  return architecture.cpu == Cpu::kX86_64 ? x86_compact_row(text, entry, row) : arm64_compact_row(entry, row);
}

}  // namespace dwell::unwind
