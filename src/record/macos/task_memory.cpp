#include "record/macos/task_memory.h"

#include <algorithm>

namespace dwell {

std::string TaskMemory::text_at(uint64_t address) const {
  constexpr uint64_t kStep = 256;
  std::string text;
  // Aligned steps never cross into a page that the text does not reach.
  while (text.size() < kSmallestPage) {
    std::array<char, kStep + 1> piece = {};
    const uint64_t size = kStep - address % kStep;
    if (!xnu::read_memory(task_, address, piece.data(), size)) break;
    text += piece.data();
    if (std::strlen(piece.data()) < size) break;
    address += size;
  }
  return text;
}

unwind::Bytes TaskMemory::bytes_around(uint64_t address) {
  // A walk goes upwards, but a frame's slots may lie just below the one that it reads first.
  const uint64_t page = address & -kSmallestPage;
  const uint64_t start = address - std::min<uint64_t>(address - page, 256);
  for (const uint64_t end : {page + 2 * kSmallestPage, page + kSmallestPage}) {
    if (xnu::read_memory(task_, start, window_bytes_.data(), end - start)) {
      return {window_bytes_.data(), end - start, start};
    }
  }
  return {};
}

}  // namespace dwell
