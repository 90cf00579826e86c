#pragma once

// Finds symbols without the loader, whose failures allocate and change what dlerror() tells the program.

#include <link.h>

#include <span>
#include <string_view>

#include "unwind/linux/elf_symbols.h"

namespace dwell::agent {

// The dynamic section of a loaded file.
class DynamicSection {
 public:
  explicit DynamicSection(const link_map& file) : file_(file) {}

  // Null unless the file defines it.
  const Elf64_Sym* find(const char* name) const;
  // Of all that it imports and exports, each ending in a null.
  std::string_view names() const;
  std::span<const Elf64_Rela> relocations() const;
  std::span<const Elf64_Rela> call_relocations() const;

 private:
  uint64_t value(int64_t tag) const;
  template <typename Entry>
  const Entry* table(int64_t tag) const;

  const link_map& file_;
};

struct Definition {
  const link_map* file = nullptr;
  const Elf64_Sym* symbol = nullptr;

  explicit operator bool() const { return symbol != nullptr; }
  // Null if there is none.
  void* function() const;
};

// The first among `file` and those loaded after it. No thread may be unloading a library.
Definition find_exported(const char* name, const link_map* file = _r_debug.r_map);

// The program's full symbol table, from its file. It is empty if that is stripped.
class ProgramSymbols : public unwind::ElfSymbols {
 public:
  ProgramSymbols();
  ProgramSymbols(const ProgramSymbols&) = delete;
  ProgramSymbols& operator=(const ProgramSymbols&) = delete;
  ~ProgramSymbols();

 private:
  std::string_view file_;
};

}  // namespace dwell::agent
