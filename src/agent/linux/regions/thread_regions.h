#pragma once

#include <array>
#include <string_view>

#include "agent/linux/regions/region_clock.h"
#include "wire/region_records.h"

namespace dwell::agent {

// One thread's tree of regions and the calls that are open in it. The results are in a shared block; this object is
// private, so a child of fork has a steady copy of it. It needs memory that is all zeros.
class ThreadRegions {
 public:
  // For a new thread. The block is empty, or is the one that this object had.
  void attach(uint32_t number, wire::RegionsBlock& block);
  // For a child of fork: goes on in an empty block, inside the same regions but with nothing counted.
  void move_to(uint32_t number, wire::RegionsBlock& block);

  // Names are at most RegionsBlock::kLongestName long.
  // Returns what ends it, which is never 0 and fits OCaml's integers.
  uint64_t begin(std::string_view name, uint64_t allocated);
  void end(uint64_t call, uint64_t allocated);
  void count(std::string_view name, uint64_t amount);
  void read_clocks(uint64_t allocated) { clock_.advance(block_->header, allocated); }
  void end_all() { close_to(0); }
  // Any thread may call this.
  void note_exit() { block_->header.ns_to_exit = clock_.ns_since_advance(); }

  // For StackHeader::region.
  uint32_t current_number() const { return current() == 0 ? 0 : wire::region_number(number_, current()); }

 private:
  static constexpr uint32_t kMostOpen = 1 << 20;

  struct OpenCall {
    uint32_t node;
    uint32_t serial;
  };

  uint32_t current() const { return depth_ == 0 ? 0 : open_[depth_ - 1].node; }
  std::string_view name_of(uint32_t node) const;
  uint32_t node_for_call(std::string_view name);
  uint32_t child_named(std::string_view name, bool is_counter);
  void close_to(uint32_t depth);

  uint32_t number_;
  wire::RegionsBlock* block_;
  RegionClock clock_;
  uint32_t last_node_;
  uint32_t text_size_;
  uint32_t last_serial_;
  uint32_t depth_;
  std::array<uint32_t, 4096> buckets_;
  std::array<uint32_t, wire::RegionsBlock::kMostNodes> next_in_bucket_;
  std::array<OpenCall, kMostOpen> open_;
};

}  // namespace dwell::agent
