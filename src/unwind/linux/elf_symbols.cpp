#include "unwind/linux/elf_symbols.h"

#include <algorithm>

namespace dwell::unwind {
namespace {

template <typename Entry>
std::span<const Entry> entries_in(std::string_view file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset || offset % alignof(Entry) != 0) return {};
  return {reinterpret_cast<const Entry*>(file.data() + offset), size / sizeof(Entry)};
}

}  // namespace

ElfSymbols::ElfSymbols(std::string_view file, uint32_t type) {
  const auto header = entries_in<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (header.empty()) return;
  const auto sections = entries_in<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  const auto names = entries_in<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  const auto symbols = entries_in<Elf64_Sym>(file, table->sh_offset, table->sh_size);
  if (names.empty() || names.back() != '\0' || table->sh_info > symbols.size()) return;
  names_ = names;
  symbols_ = symbols;
  first_global_ = table->sh_info;
}

}  // namespace dwell::unwind
