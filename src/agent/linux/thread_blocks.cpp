#include "agent/linux/thread_blocks.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "agent/linux/kernel.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

// In a new namespace, getpid() gives another number. The /proc that led to the recorder gives the recorder's.
int pid_for_recorder() {
  std::array<char, 16> text = {};
  const long size = kernel(SYS_readlinkat, AT_FDCWD, "/proc/self", text.data(), text.size());
  int pid = 0;
  if (size > 0 && process.can_pass_on_agent()) std::from_chars(text.data(), text.data() + size, pid);
  return pid;
}

}  // namespace

long open_recorders_file(int number, int flags) {
  const std::string_view ring = process.paths.ring;
  std::array<char, 96> path = {};
  char* const name = std::copy_n(ring.begin(), ring.rfind('/') + 1, path.data());
  std::to_chars(name, &path.back(), number);
  return kernel(SYS_openat, AT_FDCWD, path.data(), flags | O_CLOEXEC);
}

bool ThreadBlocks::map(int recorders_descriptor) {
  const long fd = open_recorders_file(recorders_descriptor, O_RDWR);
  if (fd < 0) return false;
  // A limit on address space is the program's to use.
  rlimit limit = {};
  kernel(SYS_prlimit64, 0, RLIMIT_AS, nullptr, &limit);
  const uint64_t size = std::min<uint64_t>(kernel(SYS_lseek, fd, 0, SEEK_END), limit.rlim_cur / 8);
  count_ = std::clamp<uint64_t>(size / wire::kBlockSize, 2, wire::kMostBlocks);
  // Blocks stay inaccessible until claimed, so that mlockall() does not fill them.
  const long address = kernel(SYS_mmap, nullptr, count_ * wire::kBlockSize, PROT_NONE, MAP_SHARED, fd, 0);
  kernel(SYS_close, fd);
  if (address < 0) return false;
  kernel(SYS_madvise, address, count_ * wire::kBlockSize, MADV_DONTDUMP);
  memory_ = reinterpret_cast<char*>(address);
  return open_up(0);
}

bool ThreadBlocks::open_up(uint32_t block) const {
  return kernel(SYS_mprotect, &at<char>(block), wire::kBlockSize, PROT_READ | PROT_WRITE) == 0;
}

uint32_t ThreadBlocks::highest_claimed() const {
  return std::min(std::atomic_ref(directory().highest_claimed).load(), count_ - 1);
}

bool ThreadBlocks::is_own(uint32_t block) const {
  wire::BlockOwner& owner = directory().owners[block];
  return std::atomic_ref(owner.process).load() == process.serial && std::atomic_ref(owner.tid).load() != 0;
}

// A thread runs code to its very end, so only the kernel can say that a block is no longer in use.
uint32_t ThreadBlocks::take_over(int tid) {
  constexpr int kMostProbes = 8;
  const uint32_t highest = highest_claimed();
  int probes = 0;
  for (uint32_t step = 0; step < highest && probes < kMostProbes; ++step) {
    const uint32_t block = last_probed_++ % highest + 1;
    if (!is_own(block)) continue;
    ++probes;
    const std::atomic_ref owner(directory().owners[block].tid);
    int ended = owner.load();
    if (kernel(SYS_tgkill, process.pid, ended, 0) == -ESRCH && owner.compare_exchange_strong(ended, tid)) return block;
  }
  return 0;
}

uint32_t ThreadBlocks::claim() {
  const int tid = kernel(SYS_gettid);
  if (const uint32_t block = take_over(tid)) return block;
  for (uint32_t block = 1; block < count_; ++block) {
    wire::BlockOwner& owner = directory().owners[block];
    const std::atomic_ref owning_process(owner.process);
    uint32_t nobody = 0;
    if (owning_process.load() != 0 || !owning_process.compare_exchange_strong(nobody, process.serial)) continue;
    if (!open_up(block)) break;
    owner.pid = pid_for_recorder();
    std::atomic_ref(owner.tid).store(tid);
    const std::atomic_ref highest(directory().highest_claimed);
    for (uint32_t known = highest; known < block && !highest.compare_exchange_weak(known, block);) continue;
    return block;
  }
  ++std::atomic_ref(directory().refused_threads);
  return 0;
}

}  // namespace dwell::agent
