#include "agent/own_memory.h"

#include <libkern/OSCacheControl.h>
#include <mach/mach.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "agent/heap/host.h"
#include "agent/macos/signing_flags.h"

namespace dwell::agent {
namespace {

constexpr size_t kLargestPage = 16384;

bool read_own(uint64_t address, std::span<uint8_t> destination) {
  vm_size_t copied = 0;
  return vm_read_overwrite(mach_task_self(), address, destination.size(),
                           reinterpret_cast<vm_address_t>(destination.data()), &copied) == KERN_SUCCESS;
}

// On Apple silicon no page can be written and run at once, and another thread may be running this one. So a changed
// copy takes its place, in one step.
bool replace_pages(uint64_t address, const void* bytes, size_t size) {
  const auto page_size = static_cast<uint64_t>(getpagesize());
  vm_address_t start = address & -page_size;
  const uint64_t length = (address + size - start + page_size - 1) & -page_size;
  char* const copy = reserve_memory(length);
  if (copy == nullptr) return false;
  std::memcpy(copy, reinterpret_cast<const void*>(start), length);
  std::memcpy(copy + (address - start), bytes, size);
  sys_icache_invalidate(copy, length);
  vm_prot_t access = 0;
  vm_prot_t most_access = 0;
  const bool is_replaced =
      mprotect(copy, length, PROT_READ | PROT_EXEC) == 0 &&
      vm_remap(mach_task_self(), &start, length, 0, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE, mach_task_self(),
               reinterpret_cast<vm_address_t>(copy), FALSE, &access, &most_access, VM_INHERIT_COPY) == KERN_SUCCESS;
  munmap(copy, length);
  if (is_replaced) sys_icache_invalidate(reinterpret_cast<void*>(address), size);
  return is_replaced;
}

// A kernel that holds code to be permanent refuses, but also takes the page away. So the first try is on a page of this
// library's __TEXT that nothing needs.
bool may_replace_code() {
  [[gnu::section("__TEXT,__const")]] static const std::array<char, 2 * kLargestPage> spare = {};
  static const bool may = lacks_signing_flags(kProtectingFlags | kEnforcingFlag) &&
                          replace_pages((reinterpret_cast<uint64_t>(&spare) + kLargestPage) & -kLargestPage, "", 1);
  return may;
}

}  // namespace

char* reserve_memory(size_t size) {
  void* const pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  return pages != MAP_FAILED ? static_cast<char*>(pages) : nullptr;
}

bool is_readable(uint64_t address) {
  std::array<uint8_t, sizeof(uint64_t)> word;
  return read_own(address, word);
}

// Mach copies all or nothing.
size_t host::copy_from(uint64_t address, std::span<uint8_t> destination) {
  size_t copied = 0;
  while (copied < destination.size()) {
    const size_t size =
        std::min<size_t>(destination.size() - copied, kSmallestPage - (address + copied) % kSmallestPage);
    if (!read_own(address + copied, destination.subspan(copied, size))) break;
    copied += size;
  }
  return copied;
}

bool host::overwrite(uint64_t address, const void* bytes, size_t size) {
  return may_replace_code() && replace_pages(address, bytes, size);
}

}  // namespace dwell::agent
