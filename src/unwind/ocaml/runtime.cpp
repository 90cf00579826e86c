#include "unwind/ocaml/runtime.h"

#include <cstring>

namespace dwell::unwind {

OCamlSymbols::Symbol* OCamlSymbols::named(const char* name) {
  if (*name == '\0' || std::strncmp(name + 1, "aml_", 4) != 0) return nullptr;
  Symbol* found = nullptr;
  for_each([&](const char* wanted, Symbol& symbol) {
    if (std::strcmp(name, wanted) == 0) found = &symbol;
  });
  return found;
}

}  // namespace dwell::unwind
