#include "unwind/macho/compact_table.h"

#include "unwind/cursor.h"

// The layouts are those of <mach-o/compact_unwind_encoding.h>.

namespace dwell::unwind {
namespace {

// Rows of 32-bit fields. Whatever lies outside the section reads as 0.
struct FieldTable {
  const Bytes& section;
  uint64_t offset;
  uint64_t count;
  uint64_t fields = 1;

  uint32_t at(uint64_t row, uint64_t field = 0) const {
    return row < count ? Cursor(section.from(section.address + offset + 4 * (row * fields + field))).read<uint32_t>()
                       : 0;
  }

  // The last row whose first field is at most `key`, or one that is out of range.
  uint64_t last_up_to(uint64_t key, uint32_t mask = UINT32_MAX) const {
    uint64_t low = 0;
    for (uint64_t high = count; low < high;) {
      const uint64_t middle = (low + high) / 2;
      if ((at(middle) & mask) <= key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }
};

}  // namespace

CompactEntry find_compact_entry(const Bytes& unwind_info, uint64_t base, uint64_t address) {
  const FieldTable header = {unwind_info, 0, 7};
  if (header.at(0) != 1) return {};
  const FieldTable common_encodings = {unwind_info, header.at(1), header.at(2)};
  const FieldTable index = {unwind_info, header.at(5), header.at(6), 3};
  const uint64_t page_number = index.last_up_to(address - base);
  // The last row only marks the end, and has no page.
  const uint64_t page_offset = index.at(page_number, 1);
  if (page_offset == 0) return {};

  const FieldTable page = {unwind_info, page_offset, 3};
  const auto list = [&](uint32_t place, uint64_t fields) {
    return FieldTable{unwind_info, page_offset + (place & 0xffff), place >> 16, fields};
  };
  constexpr uint32_t kRegularPage = 2, kCompressedPage = 3, kOffsetBits = 0xffffff;
  if (page.at(0) == kRegularPage) {
    const FieldTable entries = list(page.at(1), 2);
    const uint64_t row = entries.last_up_to(address - base);
    return {base + entries.at(row), entries.at(row, 1)};
  }
  const uint64_t first_function = base + index.at(page_number);
  const FieldTable entries = list(page.at(1), 1);
  const uint64_t row = entries.last_up_to(address - first_function, kOffsetBits);
  if (page.at(0) != kCompressedPage || row >= entries.count) return {};
  const uint32_t choice = entries.at(row) >> 24;
  return {first_function + (entries.at(row) & kOffsetBits),
          choice < common_encodings.count ? common_encodings.at(choice)
                                          : list(page.at(2), 1).at(choice - common_encodings.count)};
}

}  // namespace dwell::unwind
