#include "agent/linux/symbol_finder.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "agent/linux/kernel.h"

namespace dwell::agent {

uint64_t DynamicSection::value(int64_t tag) const {
  for (const Elf64_Dyn* entry = file_.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader has added the base, unless the section is read-only.
template <typename Entry>
const Entry* DynamicSection::table(int64_t tag) const {
  const uint64_t address = value(tag);
  return reinterpret_cast<const Entry*>(address != 0 && address < file_.l_addr ? address + file_.l_addr : address);
}

std::string_view DynamicSection::names() const { return {table<char>(DT_STRTAB), value(DT_STRSZ)}; }

std::span<const Elf64_Rela> DynamicSection::relocations() const {
  return {table<Elf64_Rela>(DT_RELA), value(DT_RELASZ) / sizeof(Elf64_Rela)};
}

std::span<const Elf64_Rela> DynamicSection::call_relocations() const {
  return {table<Elf64_Rela>(DT_JMPREL), value(DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

const Elf64_Sym* DynamicSection::find(const char* name) const {
  const auto* symbols = table<Elf64_Sym>(DT_SYMTAB);
  const auto is_wanted = [&, text = table<char>(DT_STRTAB)](uint32_t index) {
    return symbols[index].st_shndx != SHN_UNDEF && std::strcmp(text + symbols[index].st_name, name) == 0;
  };
  const auto* header = table<uint32_t>(DT_GNU_HASH);
  if (header == nullptr) {
    header = table<uint32_t>(DT_HASH);
    for (uint32_t index = 0; header != nullptr && index < header[1]; ++index) {
      if (is_wanted(index)) return &symbols[index];
    }
    return nullptr;
  }
  // Four words of header, a Bloom filter, the buckets, and then a hash for each symbol, odd at the end of a chain.
  uint32_t hash = 5381;
  for (const char* letter = name; *letter != '\0'; ++letter) hash = hash * 33 + static_cast<uint8_t>(*letter);
  const std::span buckets(header + 4 + 2 * header[2], header[0]);
  if (buckets.empty()) return nullptr;
  for (uint32_t index = buckets[hash % buckets.size()]; index != 0; ++index) {
    const uint32_t link = (buckets.data() + buckets.size())[index - header[1]];
    if ((link ^ hash) <= 1 && is_wanted(index)) return &symbols[index];
    if (link % 2 != 0) break;
  }
  return nullptr;
}

void* Definition::function() const {
  if (symbol == nullptr) return nullptr;
  const uint64_t address = file->l_addr + symbol->st_value;
  if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC) return reinterpret_cast<void*>(address);
  return reinterpret_cast<void* (*)(uint64_t)>(address)(getauxval(AT_HWCAP));
}

Definition find_exported(const char* name, const link_map* file) {
  for (; file != nullptr; file = file->l_next) {
    if (const Elf64_Sym* symbol = DynamicSection(*file).find(name)) return {file, symbol};
  }
  return {};
}

ProgramSymbols::ProgramSymbols() {
  const long fd = kernel(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  const long size = kernel(SYS_lseek, fd, 0, SEEK_END);
  const long address = kernel(SYS_mmap, nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  kernel(SYS_close, fd);
  if (address < 0) return;
  file_ = {reinterpret_cast<const char*>(address), static_cast<size_t>(size)};
  ElfSymbols::operator=({file_, SHT_SYMTAB});
}

ProgramSymbols::~ProgramSymbols() {
  if (!file_.empty()) kernel(SYS_munmap, file_.data(), file_.size());
}

}  // namespace dwell::agent
