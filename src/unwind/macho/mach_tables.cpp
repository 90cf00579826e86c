#include "unwind/macho/mach_tables.h"

#include <algorithm>

#include "unwind/cursor.h"
#include "unwind/eh_frame.h"

namespace dwell::unwind {
namespace {

Bytes part_of(const Bytes& text, const AddressRange& range) {
  return Cursor(text.from(range.address)).take(range.size);
}

constexpr size_t kWordsPerFde = sizeof(FdeIndexEntry) / sizeof(uint64_t);

size_t count_entries(const Bytes& eh_frame) {
  size_t count = 0;
  for (uint64_t entry = eh_frame.address; entry != 0; entry = next_entry(eh_frame, entry)) ++count;
  return count;
}

}  // namespace

// Each function's start takes a byte or more in the file.
size_t MachTables::words_for(const MachImage& image, const Bytes& text, const Bytes& function_starts) {
  return kWordsPerFde * count_entries(part_of(text, image.eh_frame)) + function_starts.size;
}

MachTables::MachTables(const MachImage& image, const Bytes& text, const Bytes& function_starts, uint32_t identity,
                       uint64_t* room)
    : image_(image), code_{.text = text, .identity = identity, .keeps_frame_pointers = image.is_go, .rows = this} {
  code_.eh_frame = part(image.eh_frame);
  auto* const fdes = reinterpret_cast<FdeIndexEntry*>(room);
  size_t count = 0;
  for (uint64_t entry = code_.eh_frame.address; entry != 0; entry = next_entry(code_.eh_frame, entry)) {
    if (Fde fde; parse_fde(code_.eh_frame, entry, fde) && fde.start < fde.end) fdes[count++] = {fde.start, entry};
  }
  std::ranges::sort(fdes, fdes + count, {}, &FdeIndexEntry::function);
  code_.fde_index = {fdes, count};

  uint64_t* const starts = room + kWordsPerFde * count;
  count = 0;
  Cursor distances(function_starts);
  for (uint64_t start = text.address; const uint64_t distance = distances.uleb();) {
    if (distance >= text.end() - start) break;
    starts[count++] = start += distance;
  }
  function_starts_ = {starts, count};
}

Bytes MachTables::part(const AddressRange& range) const { return part_of(code_.text, range); }

Bytes MachTables::function_around(uint64_t address) const {
  const auto next = std::ranges::upper_bound(function_starts_, address);
  if (next == function_starts_.begin()) return {};
  const uint64_t start = *std::prev(next);
  uint64_t end = next != function_starts_.end() ? *next : code_.text.end();
  if (image_.stubs.size != 0 && image_.stubs.address > start) end = std::min(end, image_.stubs.address);
  return address < end ? part({start, end - start}) : Bytes{};
}

}  // namespace dwell::unwind
