#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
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

// A Rule kept in one register. Left to itself, the compiler takes the fields apart by way of memory.
struct RuleWord {
  uint64_t bits = 0;

  // Of kind kFromSp or kFromFp, for a caller that made a call, and not guessed.
  bool is_plain() const { return bits >> 8 * offsetof(Rule, kind) <= Rule::kFromFp; }
  bool is_from_fp() const { return field<uint8_t>(offsetof(Rule, kind)) == Rule::kFromFp; }
  uint64_t cfa_words() const { return field<uint16_t>(offsetof(Rule, cfa_words)); }
  uint64_t return_slot() const { return field<uint16_t>(offsetof(Rule, return_slot)); }
  uint64_t fp_slot() const { return field<uint8_t>(offsetof(Rule, fp_slot)); }

  template <typename Field>
  Field field(size_t offset) const {
    return bits >> 8 * offset;
  }
};

Rule compact(const Architecture& architecture, const Row& row);

// Rules by address. Any number of threads and signal handlers may share one: a torn entry fails to match its key.
class RuleCache {
 public:
  bool find(uint64_t key, RuleWord& rule) const {
    const Entry& entry = entries_[slot(key)];
    rule.bits = entry.rule.load(std::memory_order_relaxed);
    return (entry.check.load(std::memory_order_relaxed) ^ rule.bits) == ~key;
  }

  bool find(uint64_t key, Rule& rule) const {
    RuleWord word;
    const bool is_found = find(key, word);
    rule = std::bit_cast<Rule>(word);
    return is_found;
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
