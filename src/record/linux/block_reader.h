#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "base/descriptor.h"
#include "wire/block_arena.h"

namespace dwell {

// A file in memory that only this user can open, through /proc. Throws Error.
Descriptor make_shared_file(const char* name);

// The recorder's side of a file of thread blocks: see wire/block_arena.h.
// The program can write anything there, so it is only ever copied from.
class BlockReader {
 public:
  using Harvest = std::function<void(uint32_t block, uint32_t process)>;

  // Throws Error.
  explicit BlockReader(const char* name);

  int descriptor() const { return file_.get(); }

  // What is not there reads as zeros.
  template <typename T>
  std::vector<T> read(uint32_t block, uint64_t offset, size_t count) const {
    std::vector<T> values(count);
    copy_out(block, offset, values.data(), count * sizeof(T));
    return values;
  }
  template <typename T>
  T read(uint32_t block, uint64_t offset) const {
    T value = {};
    copy_out(block, offset, &value, sizeof value);
    return value;
  }
  template <typename T>
  void write(uint32_t block, uint64_t offset, const T& value) const {
    copy_in(block, offset, &value, sizeof value);
  }

  // Passes on, and then frees, the blocks of processes that had ended by the call before this one. With a drain
  // between the two, all that those processes sent has been read.
  void harvest_ended(const Harvest& harvest);
  void harvest_all(const Harvest& harvest) const;

  uint32_t refused_threads() const { return read<uint32_t>(0, offsetof(wire::BlockDirectory, refused_threads)); }

 private:
  std::vector<wire::BlockOwner> owners() const;
  void copy_out(uint32_t block, uint64_t offset, void* bytes, size_t size) const;
  void copy_in(uint32_t block, uint64_t offset, const void* bytes, size_t size) const;

  Descriptor file_;
  std::map<uint32_t, uint32_t> ended_;  // The process of each block.
};

}  // namespace dwell
