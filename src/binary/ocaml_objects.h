#pragma once

#include <string_view>
#include <vector>

#include "binary/binary.h"

namespace dwell {

// One compiled OCaml module, before it is linked.
struct OCamlUnit {
  std::string_view name;
  std::vector<std::string_view> references;  // The modules that its code uses.
  std::vector<std::string_view> literals;    // Its constant strings.
  bool has_debug_info = false;
};

// Of a .cmo or .cma file, whose kind is the letter in its magic. Throws Error.
std::vector<OCamlUnit> read_bytecode_units(std::string_view file, bool is_library);

// Of an object file; its name is empty unless ocamlopt made it.
OCamlUnit read_native_unit(const Binary& object, const std::vector<Symbol>& symbols);

}  // namespace dwell
