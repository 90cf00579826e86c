#pragma once

// Exact counts are kept in a sparse file that the recorder owns, so they outlive the program however it ends.
// Each thread has a block of its own there, and so counts without locks. Block 0 says who owns the others.

#include <array>
#include <cstdint>

namespace dwell::wire {

inline constexpr uint32_t kMostBlocks = 16384;
inline constexpr uint64_t kBlockSize = uint64_t{16} << 20;

struct BlockOwner {
  uint32_t process;  // Its serial number; 0 while the block is free. Agents claim a block by setting this.
  int32_t pid;       // As the recorder sees it; 0 if unknown.
  int32_t tid;       // A later thread of the same process may take the block over, with its counts.
};

struct BlockDirectory {
  uint32_t highest_claimed;
  uint32_t refused_threads;
  std::array<BlockOwner, kMostBlocks> owners;
};

}  // namespace dwell::wire
