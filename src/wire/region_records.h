#pragma once

// The regions that a program marks. Each thread keeps a tree of them in its block, where the recorder reads it.

#include <array>
#include <cstddef>
#include <cstdint>

#include "wire/block_arena.h"

namespace dwell::wire {

// The processor's own counter, which runs at a steady rate.
inline int64_t read_ticks() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc();
#else
  int64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

// Readings of one thread, less whatever passed while recording was paused.
struct RegionClocks {
  int64_t wall_ns;
  int64_t cpu_ns;
  int64_t ticks;
  int64_t allocated_bytes;

  void add_interval(const RegionClocks& start, const RegionClocks& end) {
    wall_ns += end.wall_ns - start.wall_ns;
    cpu_ns += end.cpu_ns - start.cpu_ns;
    ticks += end.ticks - start.ticks;
    allocated_bytes += end.allocated_bytes - start.allocated_bytes;
  }
};

struct RegionName {
  uint32_t parent;  // It comes earlier; 0 for none.
  uint32_t offset;  // In the block's text.
  uint16_t size;
  uint8_t is_counter;
};

struct RegionNode {
  RegionName name;
  uint32_t open;  // How many of its calls have not ended. Only the outermost is timed.
  uint64_t calls;
  RegionClocks started;
  RegionClocks total;
};

struct RegionsHeader {
  uint32_t last_node;
  uint64_t lost_calls;  // For which there was no room.
  // At the thread's last event: its readings, and the clocks that they came from.
  RegionClocks clocks;
  int64_t monotonic_ns;
  int64_t thread_cpu_ns;
  int64_t ns_to_exit;  // From then until the process called exit(), less pauses; 0 if it did not.
};

struct RegionsBlock {
  static constexpr uint32_t kMostNodes = 1 << 17;
  static constexpr size_t kLongestName = 1024;

  RegionsHeader header;
  std::array<RegionNode, kMostNodes> nodes;  // Node 0 stands for no region.
  std::array<char, size_t{4} << 20> text;
};
static_assert(sizeof(RegionsBlock) <= kBlockSize);

// StackHeader::region is this number, plus kInMark while the thread runs dwell's code for a mark.
inline constexpr uint32_t kInMark = uint32_t{1} << 31;
inline uint32_t region_number(uint32_t block, uint32_t node) { return block * RegionsBlock::kMostNodes + node; }
static_assert(uint64_t{kMostBlocks} * RegionsBlock::kMostNodes <= kInMark);

}  // namespace dwell::wire
