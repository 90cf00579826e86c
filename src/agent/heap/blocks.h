#pragma once

// What stands around each call to an allocator. The common path has no call of its own, and no shared write.
// `sampler` is the calling thread's.

#include <cstddef>

#include "agent/heap/byte_sampler.h"
#include "agent/heap/live_table.h"
#include "agent/heap/reporting.h"

namespace dwell::agent {

// Not inline, as Mach-O would then keep its megabytes of zeros in the file.
[[gnu::visibility("hidden")]] extern LiveTable live_blocks;

// Both return `block`.
[[gnu::cold]] void* report_chosen(ByteSampler& sampler, void* block, size_t size);
[[gnu::cold]] void* report_if_sampled(void* block);

// Some allocators build one function on another. The block is then counted by the inner call alone, which needs no
// state that an exception could leave behind.
template <typename Allocate>
void* allocating(ByteSampler& sampler, size_t size, const Allocate& allocate) {
  const uint64_t before = sampler.counted();
  void* const block = allocate();
  if (block == nullptr || sampler.counted() != before || sampler.passes_over(size)) return block;
  return report_chosen(sampler, block, size);
}

// For a function that stores the block and returns an error number.
template <typename Allocate>
int allocating_into(ByteSampler& sampler, void** block, size_t size, const Allocate& allocate) {
  int error = 0;
  allocating(sampler, size, [&] {
    error = allocate();
    return error == 0 ? *block : nullptr;
  });
  return error;
}

// Comes before the allocator's own work, after which another thread may get the address.
inline void* freeing(void* block) {
  return live_blocks.may_hold(reinterpret_cast<uint64_t>(block)) ? report_if_sampled(block) : block;
}

// Counts as a free and a new block, whether or not it moves.
template <typename Reallocate>
void* reallocating(ByteSampler& sampler, void* old_block, size_t size, const Reallocate& reallocate) {
  const auto address = reinterpret_cast<uint64_t>(old_block);
  if (!live_blocks.may_hold(address)) return allocating(sampler, size, reallocate);
  const uint64_t number = live_blocks.take(address);
  return allocating(sampler, size, [&] {
    void* const block = reallocate();
    const bool has_failed = block == nullptr && size != 0;
    if (number != 0 && !(has_failed && live_blocks.put(address, number))) report_freed(number);
    return block;
  });
}

}  // namespace dwell::agent
