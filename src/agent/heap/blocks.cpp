#include "agent/heap/blocks.h"

namespace dwell::agent {

LiveTable live_blocks;

void* report_chosen(ByteSampler& sampler, void* block, size_t size) {
  ReportingTurn turn;
  if (!turn) {
    if (has_reporting_ended()) sampler.stop();
    return block;
  }
  // An allocator may have functions that free a block unseen.
  report_if_sampled(block);
  const auto address = reinterpret_cast<uint64_t>(block);
  const uint64_t number = new_block_number();
  const bool is_held = live_blocks.put(address, number);
  if (!turn.send_allocation(wire::Heap::kMalloc, is_held ? number : 0, size, sampler.gap())) {
    live_blocks.take(address);
  }
  sampler.draw(turn.gap(), turn.random());
  return block;
}

void* report_if_sampled(void* block) {
  if (const uint64_t number = live_blocks.take(reinterpret_cast<uint64_t>(block))) report_freed(number);
  return block;
}

}  // namespace dwell::agent
