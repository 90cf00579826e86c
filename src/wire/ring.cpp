#include "wire/ring.h"

#include <algorithm>
#include <bit>

namespace dwell::wire {

bool RecordWriter::reserve(RecordKind kind, uint64_t words) {
  start_ = ring_.head.load(std::memory_order_relaxed);
  do {
    // Acquiring the tail orders these writes after the reader's last use of the space.
    if (start_ + words > ring_.tail.load(std::memory_order_acquire) + Ring::kWords) {
      ring_.dropped.fetch_add(1, std::memory_order_relaxed);
      return false;
    }
  } while (!ring_.head.compare_exchange_weak(start_, start_ + words, std::memory_order_acq_rel));
  header_ = {Header::tag_for(start_), static_cast<uint32_t>(words), static_cast<uint32_t>(kind), 0};
  __atomic_store_n(&ring_.at(start_), std::bit_cast<uint64_t>(header_), __ATOMIC_RELAXED);
  next_ = start_ + 1;
  return true;
}

void RecordWriter::add_bytes(const void* bytes, size_t size) {
  for (size_t offset = 0; offset < size; offset += 8) {
    uint64_t word = 0;
    std::copy_n(static_cast<const char*>(bytes) + offset, std::min<size_t>(8, size - offset),
                reinterpret_cast<char*>(&word));
    add(word);
  }
}

uint64_t RecordWriter::complete() {
  header_.complete = 1;
  __atomic_store_n(&ring_.at(start_), std::bit_cast<uint64_t>(header_), __ATOMIC_RELEASE);
  return start_ + header_.words;
}

}  // namespace dwell::wire
