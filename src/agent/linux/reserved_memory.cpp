#include "agent/linux/reserved_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "agent/linux/kernel.h"

namespace dwell::agent {
namespace {

// Each lies at the start of the space that it describes.
struct Reservation {
  uint64_t end;
  const Reservation* next;

  uint64_t start() const { return reinterpret_cast<uint64_t>(this); }
};

// A multiple of any page size.
constexpr size_t kReservationHeader = size_t{64} * 1024;

constinit std::atomic<const Reservation*> reservations = nullptr;
constinit std::atomic<bool> locks_new_memory = false;

// Locks a mapping but for the reservations that the kernel has merged into it.
long lock_mapping(uint64_t start, uint64_t end, bool fills, uint64_t& total) {
  while (start < end) {
    uint64_t stop = end;
    uint64_t resume = end;
    for (const Reservation* reserved = reservations; reserved != nullptr; reserved = reserved->next) {
      if (reserved->end <= start || reserved->start() >= stop) continue;
      stop = std::max(start, reserved->start());
      resume = reserved->end;
    }
    total += stop - start;
    // Under the limit, an error means only that another thread has unmapped it.
    const long error = kernel(SYS_mlock2, start, stop - start, MLOCK_ONFAULT);
    if (error != 0 && total > soft_limit(RLIMIT_MEMLOCK)) return error;
    // This fails for a guard page, which mlockall() passes over too.
    if (fills) kernel(SYS_mlock, start, stop - start);
    start = resume;
  }
  return 0;
}

}  // namespace

char* reserve_memory(size_t size) {
  size = (size / kReservationHeader + 2) * kReservationHeader;
  // A new mapping would be locked, but one that has been unlocked stays so as it grows.
  const size_t first_size = locks_new_memory ? 1 : size;
  long address = kernel(SYS_mmap, nullptr, first_size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (address >= 0 && first_size != size) {
    kernel(SYS_munlock, address, first_size);
    address = kernel(SYS_mremap, address, first_size, size, MREMAP_MAYMOVE);
  }
  if (address < 0) return nullptr;
  kernel(SYS_madvise, address, size, MADV_NOHUGEPAGE);
  char* const start = reinterpret_cast<char*>(address);
  auto* reserved = new (start) Reservation{address + size, reservations};
  while (!reservations.compare_exchange_weak(reserved->next, reserved)) continue;
  return start + kReservationHeader;
}

long lock_programs_memory(int flags) {
  if ((flags & MCL_FUTURE) != 0) locks_new_memory = true;
  const bool is_known = (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) == 0;
  FILE* maps = is_known && (flags & MCL_CURRENT) != 0 ? std::fopen("/proc/self/maps", "re") : nullptr;
  if (maps == nullptr) return kernel(SYS_mlockall, flags);

  long error = 0;
  uint64_t total = 0;
  char* line = nullptr;
  for (size_t capacity = 0; error == 0 && getline(&line, &capacity, maps) > 0;) {
    if (std::strstr(line, " /memfd:dwell") != nullptr || std::strstr(line, " [vsyscall]") != nullptr) continue;
    char* rest = nullptr;
    const uint64_t start = std::strtoull(line, &rest, 16);
    error = lock_mapping(start, std::strtoull(rest + 1, nullptr, 16), (flags & MCL_ONFAULT) == 0, total);
  }
  std::free(line);
  std::fclose(maps);
  if (error != 0) kernel(SYS_munlockall);
  return error == 0 && (flags & MCL_FUTURE) != 0 ? kernel(SYS_mlockall, flags & ~MCL_CURRENT) : error;
}

}  // namespace dwell::agent
