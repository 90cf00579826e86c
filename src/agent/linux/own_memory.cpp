#include "agent/linux/own_memory.h"

#include <cerrno>

#include "agent/linux/kernel.h"
#include "agent/linux/process.h"

namespace dwell::agent {

// The kernel copies the eight bytes of the mask before it finds the operation invalid. No call is cheaper.
bool is_readable(uint64_t address) {
  constexpr int kNoOperation = -1;
  return address >= kSmallestPage &&
         kernel(SYS_rt_sigprocmask, kNoOperation, address, nullptr, kSignalSetSize) == -EINVAL;
}

size_t copy_unsteady(std::span<const iovec> sources, std::span<uint8_t> destination) {
  const iovec local = {destination.data(), destination.size()};
  const long result = kernel(SYS_process_vm_readv, kernel(SYS_gettid), &local, 1, sources.data(), sources.size(), 0);
  if (result >= 0 || result == -EFAULT) return result > 0 ? result : 0;
  // Some containers and emulators lack that call. Checking first leaves only a very short race.
  size_t copied = 0;
  for (const iovec& source : sources) {
    const auto* bytes = static_cast<const volatile uint8_t*>(source.iov_base);
    for (size_t index = 0; index < source.iov_len && copied < destination.size(); ++index) {
      const auto address = reinterpret_cast<uint64_t>(bytes + index);
      if ((index == 0 || address % kSmallestPage == 0) && !is_readable(address & -8)) return copied;
      destination[copied++] = bytes[index];
    }
  }
  return copied;
}

}  // namespace dwell::agent
