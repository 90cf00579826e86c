#include "record/linux/remote_memory.h"

#include <sys/uio.h>

#include <algorithm>

namespace dwell {

size_t RemoteMemory::copy(uint64_t address, std::span<uint8_t> destination) const {
  const iovec local = {destination.data(), destination.size()};
  const iovec remote = {reinterpret_cast<void*>(address), destination.size()};
  return std::max<ssize_t>(0, process_vm_readv(tid_, &local, 1, &remote, 1, 0));
}

unwind::Bytes RemoteMemory::bytes_around(uint64_t address) {
  constexpr size_t kFirstSize = 4096;
  // A frame's slots are not read in order, so a little of what lies below comes too, if it is on the same page.
  const uint64_t start = std::max(address - std::min<uint64_t>(address, 128), address & -kFirstSize);
  // A walk that runs off the end of the window is in a deep stack.
  const bool runs_on = address + 8 - window_end_ < kFirstSize;
  window_size_ = runs_on ? std::clamp(window_size_ * 4, kFirstSize, buffer_.size()) : kFirstSize;
  const size_t size = copy(start, {buffer_.data(), window_size_});
  window_end_ = start + size;
  return {buffer_.data(), size, start};
}

}  // namespace dwell
