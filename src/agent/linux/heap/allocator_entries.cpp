#include "agent/linux/heap/allocator_entries.h"

#include <algorithm>
#include <utility>

#include "agent/linux/heap/blocks.h"
#include "agent/linux/heap/overwrite.h"
#include "agent/linux/symbol_finder.h"

namespace dwell::agent {
namespace {

// What a function does with its first two arguments.
enum Shape : uint8_t { kOfSize, kOfCountAndSize, kOfAlignmentAndSize, kResizes, kFrees };

struct AllocatorEntry {
  const char* name;
  Shape shape;
};

constexpr auto kAllocatorEntries = std::to_array<AllocatorEntry>({
    {"_Znwm", kOfSize},
    {"_Znam", kOfSize},
    {"_ZnwmRKSt9nothrow_t", kOfSize},
    {"_ZnamRKSt9nothrow_t", kOfSize},
    {"_ZnwmSt11align_val_t", kOfSize},
    {"_ZnamSt11align_val_t", kOfSize},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", kOfSize},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", kOfSize},
    {"_ZdlPv", kFrees},
    {"_ZdaPv", kFrees},
    {"_ZdlPvm", kFrees},
    {"_ZdaPvm", kFrees},
    {"_ZdlPvRKSt9nothrow_t", kFrees},
    {"_ZdaPvRKSt9nothrow_t", kFrees},
    {"_ZdlPvSt11align_val_t", kFrees},
    {"_ZdaPvSt11align_val_t", kFrees},
    {"_ZdlPvmSt11align_val_t", kFrees},
    {"_ZdaPvmSt11align_val_t", kFrees},
    {"_ZdlPvSt11align_val_tRKSt9nothrow_t", kFrees},
    {"_ZdaPvSt11align_val_tRKSt9nothrow_t", kFrees},
    {"free_sized", kFrees},
    {"free_aligned_sized", kFrees},
    {"mallocx", kOfSize},
    {"rallocx", kResizes},
    {"dallocx", kFrees},
    {"sdallocx", kFrees},
    {"tc_malloc", kOfSize},
    {"tc_calloc", kOfCountAndSize},
    {"tc_memalign", kOfAlignmentAndSize},
    {"tc_realloc", kResizes},
    {"tc_free", kFrees},
    {"tc_free_sized", kFrees},
    {"mi_malloc", kOfSize},
    {"mi_malloc_aligned", kOfSize},
    {"mi_zalloc", kOfSize},
    {"mi_zalloc_aligned", kOfSize},
    {"mi_calloc", kOfCountAndSize},
    {"mi_realloc", kResizes},
    {"mi_realloc_aligned", kResizes},
    {"mi_free", kFrees},
});

// Every entry takes at most three arguments, all in integer registers.
using EntryFunction = void* (*)(uint64_t, uint64_t, uint64_t);
constinit std::array<EntryFunction, kAllocatorEntries.size()> originals = {};

template <size_t kIndex>
void* stand_in(uint64_t first, uint64_t second, uint64_t third) {
  const auto call = [=] { return originals[kIndex](first, second, third); };
  switch (kAllocatorEntries[kIndex].shape) {
    case kOfSize:
      return allocating(first, call);
    case kOfCountAndSize:
      return allocating(first * second, call);
    case kOfAlignmentAndSize:
      return allocating(second, call);
    case kResizes:
      return reallocating(reinterpret_cast<void*>(first), second, call);
    case kFrees:
      break;
  }
  freeing(reinterpret_cast<void*>(first));
  return call();
}

constexpr auto kStandIns = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{stand_in<kIndex>...};
}(std::make_index_sequence<kAllocatorEntries.size()>());

// For calls that are bound from now on: lazily, or from a library that is loaded later.
void redefine(const Definition& definition, EntryFunction function) {
  Elf64_Sym symbol = *definition.symbol;
  symbol.st_value = reinterpret_cast<uint64_t>(function) - definition.file->l_addr;
  symbol.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol.st_info), STT_FUNC);
  overwrite(reinterpret_cast<uint64_t>(definition.symbol), &symbol, sizeof symbol);
}

void rebind(const link_map& file, std::span<const Elf64_Rela> relocations) {
  for (const Elf64_Rela& relocation : relocations) {
    const uint64_t slot = file.l_addr + relocation.r_offset;
    if (ELF64_R_SYM(relocation.r_info) == 0 || slot % sizeof(EntryFunction) != 0) continue;
    const EntryFunction bound = *reinterpret_cast<const EntryFunction*>(slot);
    const size_t index = std::ranges::find(originals, bound) - originals.begin();
    if (bound != nullptr && index < originals.size()) overwrite(slot, &kStandIns[index], sizeof bound);
  }
}

}  // namespace

void bind_allocator_entries() {
  const link_map* const program = _r_debug.r_map;
  bool has_any = false;
  for (size_t index = 0; index < kAllocatorEntries.size(); ++index) {
    const Definition definition = find_exported(kAllocatorEntries[index].name);
    if (!definition || definition.file == program) continue;
    // The C++ library's operators call malloc.
    const bool is_operator = kAllocatorEntries[index].name[0] == '_';
    if (is_operator && DynamicSection(*definition.file).find("malloc") == nullptr) continue;
    originals[index] = reinterpret_cast<EntryFunction>(definition.function());
    redefine(definition, kStandIns[index]);
    has_any = true;
  }
  for (const link_map* file = program; has_any && file != nullptr; file = file->l_next) {
    rebind(*file, DynamicSection(*file).relocations());
    rebind(*file, DynamicSection(*file).call_relocations());
  }
}

}  // namespace dwell::agent
