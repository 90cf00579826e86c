#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <cstring>
#include <span>

#include "agent/heap/host.h"
#include "agent/linux/kernel.h"

namespace dwell::agent {
namespace {

struct Place {
  uint64_t address;
  uint64_t page_size;
  int protection = PROT_NONE;
};

int find_protection(dl_phdr_info* file, size_t /*size*/, void* raw_place) {
  Place& place = *static_cast<Place*>(raw_place);
  bool is_sealed = false;
  for (const Elf64_Phdr& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
    const uint64_t start = file->dlpi_addr + segment.p_vaddr;
    if (place.address - start >= segment.p_memsz) continue;
    // The loader seals only whole pages.
    if (segment.p_type == PT_GNU_RELRO) is_sealed = place.address < ((start + segment.p_memsz) & -place.page_size);
    if (segment.p_type != PT_LOAD) continue;
    place.protection =
        PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) | ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
  }
  if (is_sealed) place.protection &= ~PROT_WRITE;
  return place.protection;
}

}  // namespace

// Here it serves for any part of a loaded file, whatever the page's protection, which it puts back.
bool host::overwrite(uint64_t address, const void* bytes, size_t size) {
  Place place = {address, getauxval(AT_PAGESZ)};
  if (dl_iterate_phdr(find_protection, &place) == PROT_NONE) return false;
  const uint64_t page = address & -place.page_size;
  if (kernel(SYS_mprotect, page, address + size - page, place.protection | PROT_WRITE) != 0) return false;
  auto* const start = reinterpret_cast<char*>(address);
  std::memcpy(start, bytes, size);
  __builtin___clear_cache(start, start + size);
  kernel(SYS_mprotect, page, address + size - page, place.protection);
  return true;
}

}  // namespace dwell::agent
