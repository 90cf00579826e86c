#include "agent/linux/regions/thread_regions.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "agent/linux/process.h"

namespace dwell::agent {

using wire::RegionNode;
using wire::RegionsBlock;

void ThreadRegions::attach(uint32_t number, RegionsBlock& block) {
  number_ = number;
  block_ = &block;
  end_all();
  // A call that is ended on another thread must match none of that thread's.
  last_serial_ += number * 0x9e3779b9;
  clock_.restart(block.header);
}

void ThreadRegions::move_to(uint32_t number, RegionsBlock& block) {
  std::copy_n(block_->text.data(), text_size_, block.text.data());
  for (uint32_t node = 1; node <= last_node_; ++node) block.nodes[node].name = block_->nodes[node].name;
  for (const OpenCall& call : std::span(open_).first(depth_)) ++block.nodes[call.node].open;
  block.header.last_node = last_node_;
  number_ = number;
  block_ = &block;
  clock_.restart(block.header);
}

std::string_view ThreadRegions::name_of(uint32_t node) const {
  const wire::RegionName& name = block_->nodes[node].name;
  return {&block_->text[name.offset], name.size};
}

// 0 if there is no room.
uint32_t ThreadRegions::child_named(std::string_view name, bool is_counter) {
  const uint32_t parent = current();
  uint32_t hash = parent;
  for (const char letter : name) hash = hash * 33 + letter;
  uint32_t& bucket = buckets_[hash * 0x9e3779b9 >> 20];
  for (uint32_t node = bucket; node != 0; node = next_in_bucket_[node]) {
    const wire::RegionName& known = block_->nodes[node].name;
    if (known.parent == parent && (known.is_counter != 0) == is_counter && name_of(node) == name) return node;
  }
  if (last_node_ + 1 == RegionsBlock::kMostNodes || text_size_ + name.size() >= block_->text.size()) {
    ++block_->header.lost_calls;
    return 0;
  }
  const uint32_t node = ++last_node_;
  block_->nodes[node].name = {parent, text_size_, static_cast<uint16_t>(name.size()), is_counter};
  std::ranges::copy(name, &block_->text[text_size_]);
  text_size_ += name.size();
  next_in_bucket_[node] = bucket;
  bucket = node;
  std::atomic_ref(block_->header.last_node).store(node, std::memory_order_release);
  return node;
}

// A region that enters itself stays one node. Regions that enter each other nest, until that gets too deep to read.
uint32_t ThreadRegions::node_for_call(std::string_view name) {
  constexpr uint32_t kDeepestRecursion = 32;
  for (uint32_t node = current(); node != 0; node = block_->nodes[node].name.parent) {
    if (name_of(node) == name) return node;
    if (depth_ < kDeepestRecursion) break;
  }
  return child_named(name, false);
}

uint64_t ThreadRegions::begin(std::string_view name, uint64_t allocated) {
  const uint32_t node = node_for_call(name);
  RegionNode& region = block_->nodes[node];
  if (!process.paused.load(std::memory_order_relaxed)) ++region.calls;
  if (node == 0 || depth_ == kMostOpen) return uint64_t{kMostOpen + 1} << 32;
  if (region.open == 0) {
    read_clocks(allocated);
    region.started = block_->header.clocks;
  }
  // The process may be killed between any two stores, and the recorder then ends what is open.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  ++region.open;
  open_[depth_++] = {node, ++last_serial_};
  return uint64_t{depth_} << 32 | last_serial_;
}

void ThreadRegions::end(uint64_t call, uint64_t allocated) {
  const uint64_t depth = call >> 32;
  const bool is_open = depth != 0 && depth <= depth_ && open_[depth - 1].serial == static_cast<uint32_t>(call);
  const bool only_recurses = is_open && depth == depth_ && block_->nodes[current()].open > 1;
  if (!only_recurses) read_clocks(allocated);
  if (is_open) close_to(depth - 1);
}

void ThreadRegions::close_to(uint32_t depth) {
  while (depth_ > depth) {
    RegionNode& region = block_->nodes[open_[--depth_].node];
    if (--region.open != 0) continue;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    region.total.add_interval(region.started, block_->header.clocks);
  }
}

void ThreadRegions::count(std::string_view name, uint64_t amount) {
  if (process.paused.load(std::memory_order_relaxed)) return;
  block_->nodes[child_named(name, true)].calls += amount;
}

}  // namespace dwell::agent
