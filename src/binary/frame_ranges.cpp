#include "binary/frame_ranges.h"

#include <algorithm>

#include "unwind/eh_frame.h"

namespace dwell {
namespace {

unwind::Bytes table_at(std::string_view bytes, uint64_t address) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), address};
}

unwind::Bytes table_in(const Binary& binary, std::string_view name) {
  const Section* section = binary.section(name);
  return section == nullptr ? unwind::Bytes() : table_at(section->bytes, section->range.start);
}

unwind::Bytes find_eh_frame(const Binary& binary) {
  if (binary.section("eh_frame") != nullptr) return table_in(binary, "eh_frame");
  const uint64_t address = unwind::eh_frame_address(table_in(binary, "eh_frame_hdr"));
  return address == 0 ? unwind::Bytes() : table_at(binary.bytes_at(address), address);
}

}  // namespace

FrameRanges::FrameRanges(const Binary& binary) : binary_(binary) {
  // A linker that cannot build the search table leaves only the header's first 8 bytes.
  if (binary.section_bytes("eh_frame_hdr").size() <= 8) sorted_ = all_frame_ranges(binary);
}

AddressRange FrameRanges::at_or_before(uint64_t address) const {
  if (!sorted_.empty()) {
    const auto after = std::ranges::upper_bound(sorted_, address, {}, &AddressRange::start);
    return after == sorted_.begin() ? AddressRange() : *std::prev(after);
  }
  unwind::Fde nearest;
  unwind::find_fde({.eh_frame = find_eh_frame(binary_), .eh_frame_hdr = table_in(binary_, "eh_frame_hdr")}, address,
                   nearest);
  return nearest.start <= address ? AddressRange{nearest.start, nearest.end} : AddressRange();
}

std::vector<AddressRange> all_frame_ranges(const Binary& binary) {
  const unwind::Bytes table = find_eh_frame(binary);
  std::vector<AddressRange> ranges;
  unwind::Fde fde;
  for (uint64_t entry = table.address; entry != 0; entry = unwind::next_entry(table, entry)) {
    if (unwind::parse_fde(table, entry, fde) && fde.start < fde.end) ranges.push_back({fde.start, fde.end});
  }
  std::ranges::sort(ranges, {}, &AddressRange::start);
  return ranges;
}

}  // namespace dwell
