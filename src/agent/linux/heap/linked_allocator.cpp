#include <algorithm>
#include <array>
#include <cstring>

#include "agent/linux/heap/allocator_entries.h"
#include "agent/linux/heap/diversion.h"
#include "agent/linux/heap/other_allocators.h"
#include "agent/linux/process.h"
#include "agent/linux/symbol_finder.h"
#include "unwind/registers.h"
#include "wire/heap_records.h"

namespace dwell::agent {
namespace {

// The program's own function for each of the entries; empty where it has none.
using LinkedEntries = std::array<unwind::Bytes, kAllocatorEntryCount>;

unwind::Bytes code_of(const Elf64_Sym& symbol) {
  const uint64_t address = _r_debug.r_map->l_addr + symbol.st_value;
  return {reinterpret_cast<const uint8_t*>(address), symbol.st_size, address};
}

bool is_function(const Elf64_Sym& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

// jemalloc is often built with one.
std::string_view without_prefix(std::string_view name) {
  for (const std::string_view prefix : {"_rjem_", "je_"}) {
    if (name.starts_with(prefix)) return {name.data() + prefix.size(), name.size() - prefix.size()};
  }
  return name;
}

// Only for the three that are known. A compiler may rely on a simpler one leaving most registers alone.
bool has_known_allocator(const ProgramSymbols& program) {
  const auto marks_one = [](std::string_view name) {
    return name == "mallocx" || name == "tc_malloc" || name == "mi_free";
  };
  return DynamicSection(*_r_debug.r_map).find("mallocx") != nullptr ||
         DynamicSection(*_r_debug.r_map).find("tc_malloc") != nullptr ||
         std::ranges::any_of(program.all(), [&](const Elf64_Sym& symbol) {
           return is_function(symbol) && marks_one(without_prefix(program.name_of(symbol)));
         });
}

LinkedEntries find_linked_entries(const ProgramSymbols& program) {
  LinkedEntries found;
  const auto entries = allocator_entries();
  for (size_t index = 0; index < entries.size(); ++index) {
    const Elf64_Sym* exported = DynamicSection(*_r_debug.r_map).find(entries[index].name);
    if (exported != nullptr && is_function(*exported)) found[index] = code_of(*exported);
  }
  for (const Elf64_Sym& symbol : program.all()) {
    if (!is_function(symbol)) continue;
    const std::string_view whole_name = program.name_of(symbol);
    const std::string_view name = without_prefix(whole_name);
    const size_t index = std::ranges::find(entries, name, &AllocatorEntry::name) - entries.begin();
    // The C library's names are the allocator's only if they are exported.
    if (index == entries.size() || (entries[index].is_exported_by_agent && name == whole_name)) continue;
    found[index] = code_of(symbol);
  }
  return found;
}

}  // namespace

void divert_linked_allocator() {
  if (unwind::kHost.cpu != unwind::Cpu::kX86_64) return;
  const ProgramSymbols program;
  if (!has_known_allocator(program)) return;
  const LinkedEntries functions = find_linked_entries(program);
  const auto entries = allocator_entries();
  Diversions diversions;
  uint64_t any_function = 0;
  for (size_t index = 0; index < entries.size(); ++index) {
    const uint64_t address = functions[index].address;
    const bool is_alias = std::ranges::find(functions, address, &unwind::Bytes::address) != &functions[index];
    if (address == 0 || is_alias || entries[index].original != nullptr) continue;
    const uint64_t original = diversions.plan(functions[index], reinterpret_cast<uint64_t>(entries[index].stand_in));
    if (original == 0) return;
    entries[index].original = reinterpret_cast<EntryFunction>(original);
    any_function = address;
  }
  if (diversions.apply()) wire::send(*process.ring, wire::LinkedAllocatorRecord{process.serial, any_function});
}

}  // namespace dwell::agent
