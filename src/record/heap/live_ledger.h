#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "profile/types.h"
#include "record/heap/estimate.h"
#include "record/stack_keeper.h"
#include "wire/heap_records.h"

namespace dwell {

struct SampledBlock {
  Sample sample;
  Estimate estimate;
  wire::Heap heap = wire::Heap::kMalloc;
};

// Follows one process's sampled blocks, to tell which were live at its peak and which still are.
// A block in OCaml's minor heap is not live until it is promoted: until then it is most likely garbage.
class LiveLedger {
 public:
  void add(uint64_t number, const SampledBlock& block);
  // For a block that is left out of the profile, but whose end will be told.
  void ignore(uint64_t number) { add(number, {}); }
  void free(uint64_t number);
  // Returns the block, if it was young.
  std::optional<SampledBlock> promote(uint64_t number);
  // For when their ends will no longer be told.
  void forget_ocaml_blocks();
  void carry_stacks(StackCarrier& carrier);

  struct Survivor {
    SampledBlock block;
    bool at_peak;
    bool at_end;
  };
  // In the order in which they became live.
  std::vector<Survivor> survivors() const;

 private:
  struct Entry {
    SampledBlock block;
    uint64_t live_since = 0;  // On `clock_`; 0 while it is young.
  };

  void make_live(Entry& entry);
  void retire(const Entry& entry);

  std::unordered_map<uint64_t, Entry> entries_;
  // One thread's record of a free can overtake another's of the allocation.
  std::unordered_set<uint64_t> freed_early_;
  std::vector<Entry> freed_since_peak_;
  uint64_t clock_ = 0;
  uint64_t peak_time_ = 0;
  double peak_bound_ = 0;
  double bytes_ = 0;
  double variance_ = 0;
};

}  // namespace dwell
