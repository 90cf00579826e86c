#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace dwell::agent {

// The numbers of the sampled blocks that have not been freed, by address. It takes no lock, so any thread may use it,
// in a signal handler or across fork. All zeros is an empty table, whose pages cost nothing until they are used.
class LiveTable {
 public:
  // For every free(). It reads one byte, and neighbouring blocks share its cache line.
  bool may_hold(uint64_t address) const { return marks_[mark_of(address)].load(std::memory_order_relaxed) != 0; }

  // False if the table is full. Neither argument may be 0.
  bool put(uint64_t address, uint64_t number) {
    for (Bucket* bucket = &buckets_[bucket_of(address)]; bucket != nullptr; bucket = extend(*bucket)) {
      for (Slot& slot : bucket->slots) {
        uint64_t held = slot.address.load(std::memory_order_relaxed);
        if (held != 0 || !slot.address.compare_exchange_strong(held, address)) continue;
        slot.number = number;
        change_mark(address, 1);
        return true;
      }
    }
    return false;
  }

  // Removes the block and returns its number, or 0. Only the block's owner may call this.
  uint64_t take(uint64_t address) {
    if (address == 0) return 0;
    for (uint32_t index = bucket_of(address);; index = buckets_[index].next) {
      for (Slot& slot : buckets_[index].slots) {
        if (slot.address.load(std::memory_order_relaxed) != address) continue;
        const uint64_t number = slot.number;
        slot.address.store(0, std::memory_order_release);
        change_mark(address, -1);
        return number;
      }
      if (buckets_[index].next == 0) return 0;
    }
  }

 private:
  static constexpr unsigned kMarkBits = 19;
  static constexpr unsigned kHeadBits = 13;
  static constexpr uint32_t kBuckets = 1U << 17;

  struct Slot {
    std::atomic<uint64_t> address = 0;
    uint64_t number = 0;
  };

  struct alignas(64) Bucket {
    std::atomic<uint32_t> next = 0;
    std::array<Slot, 7> slots;
  };

  static size_t mark_of(uint64_t address) { return (address >> 4 ^ address >> (4 + kMarkBits)) % (1U << kMarkBits); }
  static uint32_t bucket_of(uint64_t address) { return address * 0x9e3779b97f4a7c15 >> (64 - kHeadBits); }

  // A count that reaches its limit stays there.
  void change_mark(uint64_t address, int change) {
    std::atomic<uint8_t>& mark = marks_[mark_of(address)];
    uint8_t count = mark.load(std::memory_order_relaxed);
    while (count != UINT8_MAX && !mark.compare_exchange_weak(count, count + change)) continue;
  }

  Bucket* extend(Bucket& bucket) {
    uint32_t next = bucket.next;
    if (next == 0) {
      const uint64_t fresh = (1U << kHeadBits) + extensions_.fetch_add(1);
      if (fresh >= kBuckets) return nullptr;
      if (bucket.next.compare_exchange_strong(next, fresh)) next = fresh;
    }
    return &buckets_[next];
  }

  std::array<std::atomic<uint8_t>, 1U << kMarkBits> marks_ = {};
  std::atomic<uint64_t> extensions_ = 0;
  std::array<Bucket, kBuckets> buckets_;
};

}  // namespace dwell::agent
