#include "wire/ring_reader.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace dwell::wire {

std::optional<Header> RingReader::header_at(uint64_t position, uint64_t end) {
  const auto header = std::bit_cast<Header>(__atomic_load_n(&ring_.at(position), __ATOMIC_ACQUIRE));
  const bool fits = header.words != 0 && header.words <= end - position;
  return fits && header.tag == Header::tag_for(position) ? std::optional(header) : std::nullopt;
}

void RingReader::read_range(Range range, const Consumer& consume) {
  for (uint64_t position = range.start; position < range.end;) {
    const std::optional<Header> header = header_at(position, range.end);
    uint64_t next = position + (header ? header->words : 1);
    if (header && header->complete != 0) {
      copy_.resize(header->words - 1);
      for (size_t index = 0; index < copy_.size(); ++index) copy_[index] = ring_.at(position + 1 + index);
      consume({static_cast<RecordKind>(header->kind), copy_});
    } else {
      // With no header yet, the record reaches to the next one.
      while (!header && next < range.end && !header_at(next, range.end)) ++next;
      unfinished_.push_back({position, next});
    }
    position = next;
  }
}

void RingReader::drain(const Consumer& consume) {
  // Taken first: a writer reserves a record only after completing its last, so that one is seen complete below.
  const uint64_t head = std::clamp(ring_.head.load(std::memory_order_acquire), position_, position_ + Ring::kWords);
  for (const Range range : std::exchange(unfinished_, {})) read_range(range, consume);
  read_range({position_, head}, consume);
  position_ = head;

  abandoned_ += std::erase_if(unfinished_, [&](Range range) { return head - range.end > Ring::kWords / 2; });
  ring_.tail.store(unfinished_.empty() ? head : unfinished_.front().start, std::memory_order_release);
  ring_.handled.store(head, std::memory_order_release);
}

}  // namespace dwell::wire
