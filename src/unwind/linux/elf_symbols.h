#pragma once

#include <elf.h>

#include <span>
#include <string_view>

#include "unwind/ocaml/runtime.h"

namespace dwell::unwind {

// One symbol table of an ELF file, found through its section headers.
class ElfSymbols {
 public:
  ElfSymbols() = default;
  // `type` is SHT_SYMTAB or SHT_DYNSYM. The table is empty if the file has none, or a damaged one.
  ElfSymbols(std::string_view file, uint32_t type);

  std::span<const Elf64_Sym> all() const { return symbols_; }
  std::span<const Elf64_Sym> globals() const { return symbols_.subspan(first_global_); }
  std::span<const char> names() const { return names_; }
  const char* name_of(const Elf64_Sym& symbol) const {
    return symbol.st_name < names_.size() ? &names_[symbol.st_name] : "";
  }

  // Calls `visit` with the member of `runtime` and the table's entry, for each of those that the file defines.
  template <typename Visit>
  void match(OCamlSymbols& runtime, const Visit& visit) const {
    for (const Elf64_Sym& entry : globals()) {
      OCamlSymbols::Symbol* wanted = entry.st_shndx != SHN_UNDEF ? runtime.named(name_of(entry)) : nullptr;
      if (wanted != nullptr) visit(*wanted, entry);
    }
  }

 private:
  std::span<const Elf64_Sym> symbols_;
  size_t first_global_ = 0;
  std::span<const char> names_ = "";
};

}  // namespace dwell::unwind
