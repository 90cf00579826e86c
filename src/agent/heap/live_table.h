#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace dwell::agent {

// The numbers of the sampled blocks that have not been freed, by address. It takes no lock, so any thread may use it,
// in a signal handler or across fork. All zeros is an empty table, whose pages cost nothing until they are used.
// So it has no constructor, and plain integers in place of std::atomic, which has one.
class LiveTable {
 public:
  // For every free(). It reads one byte, and neighbouring blocks share its cache line.
  bool may_hold(uint64_t address) const { return load(marks_[mark_of(address)]) != 0; }

  // False if the table is full. Neither argument may be 0.
  bool put(uint64_t address, uint64_t number) {
    for (Bucket* bucket = &buckets_[bucket_of(address)]; bucket != nullptr; bucket = extend(*bucket)) {
      for (Slot& slot : bucket->slots) {
        uint64_t held = load(slot.address);
        if (held != 0 || !replace(slot.address, held, address)) continue;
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
    for (uint32_t index = bucket_of(address);; index = load(buckets_[index].next)) {
      for (Slot& slot : buckets_[index].slots) {
        if (load(slot.address) != address) continue;
        const uint64_t number = slot.number;
        __atomic_store_n(&slot.address, 0, __ATOMIC_RELEASE);
        change_mark(address, -1);
        return number;
      }
      if (load(buckets_[index].next) == 0) return 0;
    }
  }

 private:
  static constexpr unsigned kMarkBits = 19;
  static constexpr unsigned kHeadBits = 13;
  static constexpr uint32_t kBuckets = 1U << 17;

  struct Slot {
    uint64_t address;
    uint64_t number;
  };

  struct alignas(64) Bucket {
    uint32_t next;
    std::array<Slot, 7> slots;
  };

  template <typename Word>
  static Word load(const Word& word) {
    return __atomic_load_n(&word, __ATOMIC_RELAXED);
  }

  template <typename Word>
  static bool replace(Word& word, Word& expected, Word wanted) {
    return __atomic_compare_exchange_n(&word, &expected, wanted, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
  }

  static size_t mark_of(uint64_t address) { return (address >> 4 ^ address >> (4 + kMarkBits)) % (1U << kMarkBits); }
  static uint32_t bucket_of(uint64_t address) { return address * 0x9e3779b97f4a7c15 >> (64 - kHeadBits); }

  // A count that reaches its limit stays there.
  void change_mark(uint64_t address, int change) {
    uint8_t& mark = marks_[mark_of(address)];
    uint8_t count = load(mark);
    while (count != UINT8_MAX && !replace<uint8_t>(mark, count, count + change)) continue;
  }

  Bucket* extend(Bucket& bucket) {
    uint32_t next = load(bucket.next);
    if (next == 0) {
      const uint64_t fresh = (1U << kHeadBits) + __atomic_fetch_add(&extensions_, 1, __ATOMIC_RELAXED);
      if (fresh >= kBuckets) return nullptr;
      if (replace<uint32_t>(bucket.next, next, fresh)) next = fresh;
    }
    return &buckets_[next];
  }

  std::array<uint8_t, 1U << kMarkBits> marks_;
  uint64_t extensions_;
  std::array<Bucket, kBuckets> buckets_;
};

}  // namespace dwell::agent
