#pragma once

#include "unwind/cursor.h"
#include "unwind/ocaml/runtime.h"

namespace dwell::unwind {

// nlist_64, from <mach-o/nlist.h>.
struct MachSymbol {
  uint32_t name_offset;
  uint8_t type;
  uint8_t section;
  uint16_t description;
  uint64_t address;  // As linked.

  bool is_defined() const { return (type & 0xee) == 0x0e; }
  bool is_exported() const { return (type & 1) != 0; }
};

// Calls `visit` with the name, less its underscore, and the linked address of each symbol that an image defines.
// `table` and `names` are the bytes of its `symbols` and `symbol_names`.
template <typename Visit>
void for_each_symbol(const Bytes& table, const Bytes& names, const Visit& visit) {
  // Nothing says that the last name is ended.
  uint64_t size = names.size;
  while (size != 0 && names.data[size - 1] != 0) --size;
  for (Cursor cursor(table); !cursor.at_end();) {
    const auto symbol = cursor.read<MachSymbol>();
    if (!symbol.is_defined() || symbol.name_offset >= size) continue;
    const char* name = reinterpret_cast<const char*>(names.data) + symbol.name_offset;
    visit(name + (*name == '_' ? 1 : 0), symbol.address);
  }
}

// They have no sizes. A thread-local one's address is that of its descriptor.
inline OCamlSymbols ocaml_symbols_in(const Bytes& table, const Bytes& names, uint64_t slide) {
  OCamlSymbols runtime;
  for_each_symbol(table, names, [&](const char* name, uint64_t address) {
    if (OCamlSymbols::Symbol* wanted = runtime.named(name)) wanted->address = address + slide;
  });
  return runtime;
}

}  // namespace dwell::unwind
