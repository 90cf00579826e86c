#pragma once

#include <atomic>
#include <cstdint>

#include "wire/block_arena.h"

namespace dwell::agent {

// Opens what the recorder holds as descriptor `number`. Returns a descriptor, or the error negated.
long open_recorders_file(int number, int flags);

// The agent's side of a file of thread blocks: see wire/block_arena.h. It takes no lock.
class ThreadBlocks {
 public:
  // Takes only address space. False if the file is out of reach.
  bool map(int recorders_descriptor);

  // A block for the calling thread: an empty one, or that of an ended thread of this process. 0 if there is none.
  uint32_t claim();

  template <typename Block>
  Block& at(uint32_t block) const {
    return *reinterpret_cast<Block*>(memory_ + block * wire::kBlockSize);
  }
  uint32_t highest_claimed() const;
  bool is_own(uint32_t block) const;

 private:
  wire::BlockDirectory& directory() const { return at<wire::BlockDirectory>(0); }
  bool open_up(uint32_t block) const;
  uint32_t take_over(int tid);

  char* memory_ = nullptr;
  uint32_t count_ = 0;
  std::atomic<uint32_t> last_probed_ = 0;
};

}  // namespace dwell::agent
