#include <gmock/gmock.h>

#include "agent/random.h"
#include "record/heap/live_ledger.h"
#include "record/heap/ocaml_join.h"

namespace dwell {
namespace {

using Addresses = std::vector<uint64_t>;

SampledBlock exact_block(uint64_t size, wire::Heap heap = wire::Heap::kMalloc) {
  return {{}, estimate_of(heap, size, 0), heap};
}

std::pair<double, double> peak_and_end(const LiveLedger& ledger) {
  std::pair<double, double> sums;
  for (const auto& [block, at_peak, at_end] : ledger.survivors()) {
    sums.first += at_peak ? block.estimate.bytes : 0;
    sums.second += at_end ? block.estimate.bytes : 0;
  }
  return sums;
}

TEST(LiveLedger, FindsThePeakOfAnySequence) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    agent::Random random(seed);
    LiveLedger ledger;
    std::vector<std::pair<uint64_t, uint64_t>> held;
    double live = 0;
    double peak = 0;
    for (uint64_t number = 1; number < 500; ++number) {
      if (held.empty() || random.below(2) == 0) {
        const uint64_t size = held.emplace_back(number, random.below(1000)).second;
        ledger.add(number, exact_block(size));
        peak = std::max(peak, live += size);
      } else {
        std::swap(held[random.below(held.size())], held.back());
        ledger.free(held.back().first);
        live -= held.back().second;
        held.pop_back();
      }
    }
    ASSERT_EQ(peak_and_end(ledger), std::pair(peak, live));
  }
}

TEST(LiveLedger, AcceptsAFreeBeforeItsAllocation) {
  LiveLedger ledger;
  ledger.free(1);
  ledger.add(1, exact_block(100));
  EXPECT_EQ(peak_and_end(ledger).second, 0);
}

TEST(LiveLedger, CountsAYoungBlockOnlyOncePromoted) {
  LiveLedger ledger;
  ledger.add(1, exact_block(100, wire::Heap::kOCamlMinor));
  ledger.add(2, exact_block(10, wire::Heap::kOCamlMinor));
  EXPECT_TRUE(ledger.promote(2));
  EXPECT_FALSE(ledger.promote(2));
  EXPECT_EQ(peak_and_end(ledger), std::pair(10.0, 10.0));
}

// Addresses from 100 are C's.
Addresses join_frames(const Addresses& now, const Addresses& then, bool is_cut) {
  const JoinedStack stack = join_ocaml_frames(now, then, is_cut, [](uint64_t address) { return address < 100; });
  Addresses frames(now.begin(), now.begin() + stack.kept);
  if (!stack.reaches_root) frames.push_back(0);
  frames.insert(frames.end(), stack.tail.begin(), stack.tail.end());
  return frames;
}

TEST(OCamlJoin, KeepsTheCFramesThatWereThere) {
  EXPECT_EQ(join_frames({100, 1, 101, 2, 5, 102}, {1, 2, 3, 4}, false), (Addresses{100, 1, 101, 2, 3, 4}));
  EXPECT_EQ(join_frames({100, 1, 101, 2}, {1, 3}, false), (Addresses{100, 1, 101, 3}));
  EXPECT_EQ(join_frames({100, 1, 101, 2}, {1}, false), (Addresses{100, 1}));
}

TEST(OCamlJoin, SkipsNoOCamlFrameToFindAMatch) {
  EXPECT_EQ(join_frames({100, 1, 7, 2}, {1, 2}, false), (Addresses{100, 1, 2}));
}

TEST(OCamlJoin, FindsACutListInARecursion) {
  EXPECT_EQ(join_frames({100, 1, 2, 2, 2, 2, 2, 3, 9}, {2, 2, 3, 4}, true), (Addresses{100, 1, 2, 2, 2, 2, 2, 3, 4}));
}

TEST(OCamlJoin, MarksACutListThatHasAllReturned) {
  EXPECT_EQ(join_frames({100, 1, 9}, {2, 3}, true), (Addresses{0, 2, 3}));
}

}  // namespace
}  // namespace dwell
