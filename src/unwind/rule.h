#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "unwind/row.h"

namespace dwell::unwind {

// A row in eight bytes, for the frames that need only the stack and frame pointers: nearly all.
struct Rule {
  enum Kind : uint8_t {
    kFromSp,
    kFromFp,
    kRoot,
    kNeedsRow,
  };

  uint16_t cfa_words = 0;
  // Distances below the CFA, in words.
  uint16_t return_slot = 0;
  uint8_t fp_slot = 0;  // 0 if the frame pointer is unchanged.
  Kind kind = kNeedsRow;
  Arrival caller = Arrival::kFromCall;
  bool guessed = false;
};

Rule compact(const Architecture& architecture, const Row& row);

// Rules by address. Any number of threads and signal handlers may share one: a torn entry fails to match its key.
class RuleCache {
 public:
  bool find(uint64_t key, Rule& rule) const {
    const Entry& entry = entries_[slot(key)];
    const uint64_t bits = entry.rule.load(std::memory_order_relaxed);
    rule = std::bit_cast<Rule>(bits);
    return (entry.check.load(std::memory_order_relaxed) ^ bits) == ~key;
  }

  void store(uint64_t key, Rule rule) {
    Entry& entry = entries_[slot(key)];
    const auto bits = std::bit_cast<uint64_t>(rule);
    entry.rule.store(bits, std::memory_order_relaxed);
    entry.check.store(~key ^ bits, std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned kBits = 14;

  struct Entry {
    std::atomic<uint64_t> check;
    std::atomic<uint64_t> rule;
  };

  static size_t slot(uint64_t key) { return (key ^ key >> kBits) & ((1U << kBits) - 1); }

  std::array<Entry, 1U << kBits> entries_ = {};
};

}  // namespace dwell::unwind
