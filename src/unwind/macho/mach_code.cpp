#include "unwind/macho/mach_code.h"

#include <algorithm>

#include "unwind/cursor.h"
#include "unwind/eh_frame.h"

namespace dwell::unwind {

MachCode::MachCode(const MachImage& image, const Bytes& text, const Bytes& function_starts, uint32_t identity)
    : image_(image), code_{.text = text, .identity = identity, .keeps_frame_pointers = image.is_go, .rows = this} {
  code_.eh_frame = part(image.eh_frame);
  for (uint64_t entry = code_.eh_frame.address; entry != 0; entry = next_entry(code_.eh_frame, entry)) {
    if (Fde fde; parse_fde(code_.eh_frame, entry, fde) && fde.start < fde.end) fde_index_.push_back({fde.start, entry});
  }
  std::ranges::sort(fde_index_, {}, &FdeIndexEntry::function);
  code_.fde_index = fde_index_;

  Cursor distances(function_starts);
  for (uint64_t start = text.address; const uint64_t distance = distances.uleb();) {
    if (distance >= text.end() - start) break;
    function_starts_.push_back(start += distance);
  }
}

Bytes MachCode::part(const AddressRange& range) const {
  return Cursor(code_.text.from(range.address)).take(range.size);
}

Bytes MachCode::function_around(uint64_t address) const {
  const auto next = std::ranges::upper_bound(function_starts_, address);
  if (next == function_starts_.begin()) return {};
  const uint64_t start = *std::prev(next);
  uint64_t end = next != function_starts_.end() ? *next : code_.text.end();
  if (image_.stubs.size != 0 && image_.stubs.address > start) end = std::min(end, image_.stubs.address);
  return address < end ? part({start, end - start}) : Bytes{};
}

}  // namespace dwell::unwind
