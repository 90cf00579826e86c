#include <algorithm>

#include "agent/heap/host.h"
#include "agent/linux/heap/allocator_entries.h"
#include "agent/linux/heap/other_allocators.h"
#include "agent/linux/symbol_finder.h"

namespace dwell::agent {
namespace {

// For calls that are bound from now on: lazily, or from a library that is loaded later.
void redefine(const Definition& definition, EntryFunction function) {
  Elf64_Sym symbol = *definition.symbol;
  symbol.st_value = reinterpret_cast<uint64_t>(function) - definition.file->l_addr;
  symbol.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol.st_info), STT_FUNC);
  host::overwrite(reinterpret_cast<uint64_t>(definition.symbol), &symbol, sizeof symbol);
}

void rebind(const link_map& file, std::span<const Elf64_Rela> relocations) {
  for (const Elf64_Rela& relocation : relocations) {
    const uint64_t slot = file.l_addr + relocation.r_offset;
    if (ELF64_R_SYM(relocation.r_info) == 0 || slot % sizeof(EntryFunction) != 0) continue;
    const EntryFunction bound = *reinterpret_cast<const EntryFunction*>(slot);
    const auto entry = std::ranges::find(allocator_entries(), bound, &AllocatorEntry::original);
    if (bound != nullptr && entry != allocator_entries().end())
      host::overwrite(slot, static_cast<const void*>(&entry->stand_in), sizeof bound);
  }
}

}  // namespace

void bind_shared_allocator() {
  const link_map* const program = _r_debug.r_map;
  bool has_any = false;
  for (AllocatorEntry& entry : allocator_entries()) {
    const Definition definition = entry.is_exported_by_agent ? Definition{} : find_exported(entry.name);
    if (!definition || definition.file == program) continue;
    // The C++ library's operators call malloc.
    const bool is_operator = entry.name[0] == '_';
    if (is_operator && DynamicSection(*definition.file).find("malloc") == nullptr) continue;
    entry.original = reinterpret_cast<EntryFunction>(definition.function());
    redefine(definition, entry.stand_in);
    has_any = true;
  }
  for (const link_map* file = program; has_any && file != nullptr; file = file->l_next) {
    rebind(*file, DynamicSection(*file).relocations());
    rebind(*file, DynamicSection(*file).call_relocations());
  }
}

}  // namespace dwell::agent
