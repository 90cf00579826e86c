#include "unwind/eh_frame.h"

#include <algorithm>

#include "unwind/cursor.h"

namespace dwell::unwind {
namespace {

// What follows an entry's length field.
Bytes entry_body(const Bytes& eh_frame, uint64_t address) {
  Cursor cursor(eh_frame.from(address));
  uint64_t length = cursor.read<uint32_t>();
  if (length == UINT32_MAX) length = cursor.read<uint64_t>();
  return cursor.take(length);
}

void parse_augmentation(Cursor letters, Cursor data, Fde& fde) {
  while (const char letter = letters.read<char>()) {
    if (letter == 'R') fde.pointer_encoding = data.read<uint8_t>();
    if (letter == 'P') data.pointer(data.read<uint8_t>());
    if (letter == 'L') data.read<uint8_t>();
    if (letter == 'S') fde.signal_frame = true;
  }
}

bool parse_cie(const Bytes& body, Fde& fde, bool& augmented) {
  Cursor cursor(body);
  if (cursor.read<uint32_t>() != 0) return false;
  const auto version = cursor.read<uint8_t>();
  Cursor letters(cursor.rest());
  while (cursor.read<char>() != '\0') continue;
  if (version == 4) cursor.take(2);
  fde.code_alignment = cursor.uleb();
  fde.data_alignment = cursor.sleb();
  cursor.uleb();  // The return address column is always the architecture's usual one.
  const char first_letter = letters.read<char>();
  augmented = first_letter == 'z';
  if (augmented) parse_augmentation(letters, Cursor(cursor.take(cursor.uleb())), fde);
  fde.initial_instructions = cursor.rest();
  return cursor.ok() && (augmented || first_letter == '\0');
}

struct SearchTable {
  uint64_t eh_frame = 0;
  Bytes entries;  // Pairs of 32-bit offsets from the header: function, FDE.
};

SearchTable parse_header(const Bytes& header) {
  constexpr uint8_t kSigned32FromHeader = 0x3b;
  Cursor cursor(header);
  const auto version = cursor.read<uint8_t>();
  const auto pointer_encoding = cursor.read<uint8_t>();
  const auto count_encoding = cursor.read<uint8_t>();
  const auto table_encoding = cursor.read<uint8_t>();
  if (version != 1) return {};
  SearchTable table = {cursor.pointer(pointer_encoding), {}};
  if (table_encoding == kSigned32FromHeader) table.entries = cursor.take(cursor.pointer(count_encoding) * 8);
  return table;
}

uint64_t search_header(const Bytes& header, uint64_t address) {
  const Bytes entries = parse_header(header).entries;
  const auto field = [&](uint64_t index) {
    int32_t offset = 0;
    std::memcpy(&offset, entries.data + index * sizeof offset, sizeof offset);
    return header.address + offset;
  };
  uint64_t low = 0;
  for (uint64_t high = entries.size / 8; low < high;) {
    const uint64_t middle = (low + high) / 2;
    if (field(2 * middle) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == 0 ? 0 : field(2 * low - 1);
}

uint64_t search_index(std::span<const FdeIndexEntry> index, uint64_t address) {
  const auto after = std::ranges::upper_bound(index, address, {}, &FdeIndexEntry::function);
  return after == index.begin() ? 0 : std::prev(after)->fde;
}

}  // namespace

bool parse_fde(const Bytes& eh_frame, uint64_t address, Fde& fde) {
  fde = {};
  Cursor cursor(entry_body(eh_frame, address));
  const uint64_t link_address = cursor.address();
  const auto cie_distance = cursor.read<uint32_t>();
  bool augmented = false;
  if (cie_distance == 0 || !parse_cie(entry_body(eh_frame, link_address - cie_distance), fde, augmented)) return false;
  fde.start = cursor.pointer(fde.pointer_encoding);
  fde.end = fde.start + cursor.pointer(fde.pointer_encoding & 0x0f);
  if (augmented) cursor.take(cursor.uleb());
  fde.instructions = cursor.rest();
  return cursor.ok();
}

uint64_t next_entry(const Bytes& eh_frame, uint64_t address) {
  const Bytes body = entry_body(eh_frame, address);
  return body.size != 0 && eh_frame.contains(body.end()) ? body.end() : 0;
}

uint64_t eh_frame_address(const Bytes& eh_frame_hdr) { return parse_header(eh_frame_hdr).eh_frame; }

bool find_fde(const Code& code, uint64_t address, Fde& fde) {
  const uint64_t entry =
      code.fde_index.empty() ? search_header(code.eh_frame_hdr, address) : search_index(code.fde_index, address);
  return entry != 0 && parse_fde(code.eh_frame, entry, fde) && fde.start <= address && address < fde.end;
}

}  // namespace dwell::unwind
