#include "record/heap/live_ledger.h"

#include <algorithm>
#include <cmath>

namespace dwell {

void LiveLedger::add(uint64_t number, const SampledBlock& block) {
  if (freed_early_.erase(number) != 0) return;
  const auto [entry, is_new] = entries_.try_emplace(number, Entry{block});
  if (is_new && block.heap != wire::Heap::kOCamlMinor && block.estimate.bytes != 0) make_live(entry->second);
}

// The peak is where the live bytes are surely highest. The highest estimate would often be no more than a short-lived
// block that happened to be sampled, and so stood for many.
void LiveLedger::make_live(Entry& entry) {
  entry.live_since = ++clock_;
  bytes_ += entry.block.estimate.bytes;
  variance_ += entry.block.estimate.variance;
  const double lower_bound = bytes_ - 2 * std::sqrt(std::max(variance_, 0.0));
  if (lower_bound <= peak_bound_) return;
  peak_bound_ = lower_bound;
  peak_time_ = clock_;
  freed_since_peak_.clear();
}

void LiveLedger::retire(const Entry& entry) {
  if (entry.live_since == 0) return;
  bytes_ -= entry.block.estimate.bytes;
  variance_ -= entry.block.estimate.variance;
  if (entry.live_since <= peak_time_) freed_since_peak_.push_back(entry);
}

void LiveLedger::free(uint64_t number) {
  if (const auto entry = entries_.extract(number)) return retire(entry.mapped());
  freed_early_.insert(number);
}

std::optional<SampledBlock> LiveLedger::promote(uint64_t number) {
  const auto found = entries_.find(number);
  if (found == entries_.end() || found->second.block.heap != wire::Heap::kOCamlMinor) return std::nullopt;
  found->second.block.heap = wire::Heap::kOCamlMajor;
  make_live(found->second);
  return found->second.block;
}

void LiveLedger::forget_ocaml_blocks() {
  std::erase_if(entries_, [this](const auto& item) {
    if (item.second.block.heap == wire::Heap::kMalloc) return false;
    retire(item.second);
    return true;
  });
}

void LiveLedger::carry_stacks(StackCarrier& carrier) {
  for (auto& [number, entry] : entries_) carrier.carry(entry.block.sample.stack);
  for (Entry& entry : freed_since_peak_) carrier.carry(entry.block.sample.stack);
}

std::vector<LiveLedger::Survivor> LiveLedger::survivors() const {
  std::vector<std::pair<const Entry*, bool>> found;
  found.reserve(freed_since_peak_.size() + entries_.size());
  for (const Entry& entry : freed_since_peak_) found.emplace_back(&entry, false);
  for (const auto& [number, entry] : entries_) {
    if (entry.live_since != 0) found.emplace_back(&entry, true);
  }
  std::ranges::sort(found, {}, [](const auto& item) { return item.first->live_since; });
  std::vector<Survivor> survivors;
  survivors.reserve(found.size());
  for (const auto& [entry, at_end] : found)
    survivors.push_back({entry->block, entry->live_since <= peak_time_, at_end});
  return survivors;
}

}  // namespace dwell
