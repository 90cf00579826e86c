#include "record/linux/block_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "base/error.h"

namespace dwell {
namespace {

using wire::BlockDirectory;
using wire::BlockOwner;
using wire::kBlockSize;

uint64_t offset_of_owner(uint32_t block) { return offsetof(BlockDirectory, owners) + block * sizeof(BlockOwner); }

}  // namespace

Descriptor make_shared_file(const char* name) {
  Descriptor file(memfd_create(name, MFD_CLOEXEC));
  if (!file || fchmod(file.get(), 0600) != 0) fail_errno("cannot make shared memory");
  return file;
}

BlockReader::BlockReader(const char* name) : file_(make_shared_file(name)) {
  // Only the pages that are touched take memory.
  rlimit limit = {};
  getrlimit(RLIMIT_FSIZE, &limit);
  const uint64_t size = std::min<uint64_t>(wire::kMostBlocks * kBlockSize, limit.rlim_cur);
  if (ftruncate(file_.get(), size) != 0) fail_errno("cannot make shared memory");
}

void BlockReader::copy_out(uint32_t block, uint64_t offset, void* bytes, size_t size) const {
  if (pread(file_.get(), bytes, size, block * kBlockSize + offset) < 0) fail_errno("cannot read shared memory");
}

void BlockReader::copy_in(uint32_t block, uint64_t offset, const void* bytes, size_t size) const {
  if (pwrite(file_.get(), bytes, size, block * kBlockSize + offset) < 0) fail_errno("cannot write shared memory");
}

std::vector<BlockOwner> BlockReader::owners() const {
  const auto highest = read<uint32_t>(0, offsetof(BlockDirectory, highest_claimed));
  return read<BlockOwner>(0, offset_of_owner(0), std::min(highest, wire::kMostBlocks - 1) + 1);
}

void BlockReader::harvest_ended(const Harvest& harvest) {
  for (const auto& [block, process] : std::exchange(ended_, {})) {
    harvest(block, process);
    if (fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, block * kBlockSize, kBlockSize) != 0) {
      fail_errno("cannot free shared memory");
    }
    // An agent may claim the block as soon as its process is 0.
    write(0, offset_of_owner(block), BlockOwner{process});
    write(0, offset_of_owner(block), uint32_t{0});
  }
  const std::vector<BlockOwner> all = owners();
  for (uint32_t block = 1; block < all.size(); ++block) {
    const BlockOwner& owner = all[block];
    if (owner.process != 0 && owner.pid > 0 && kill(owner.pid, 0) != 0 && errno == ESRCH) ended_[block] = owner.process;
  }
}

void BlockReader::harvest_all(const Harvest& harvest) const {
  const std::vector<BlockOwner> all = owners();
  for (uint32_t block = 1; block < all.size(); ++block) {
    if (all[block].process != 0) harvest(block, all[block].process);
  }
}

}  // namespace dwell
