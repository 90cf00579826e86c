#pragma once

#include <string_view>
#include <vector>

#include "binary/binary.h"
#include "binary/ocaml_objects.h"
#include "symbolize/inspect/inspection.h"

namespace dwell {

// What a C compiler's options leave, and ocamlopt's -p and -afl-instrument. Set `file.ocaml` first.
void find_native_instrumentation(const Binary& binary, const std::vector<Symbol>& symbols, Inspection& file);

// The libraries that instrumented OCaml code needs. `units` is empty if the program does not name them.
void find_linked_instrumentation(std::string_view program, const std::vector<std::string_view>& units,
                                 Inspection& file);

// The calls to those libraries in a module that is not yet linked.
void find_unit_instrumentation(const OCamlUnit& unit, Inspection& file);

}  // namespace dwell
