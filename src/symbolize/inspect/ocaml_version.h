#pragma once

#include <string_view>

#include "symbolize/inspect/inspection.h"

namespace dwell {

// From a magic such as "Caml1999O030".
void version_from_magic(std::string_view magic, OCamlBuild& build);

// From the messages of the runtime that is linked into a program.
void version_from_runtime(std::string_view program, OCamlBuild& build);

// From Sys.ocaml_version, which is exact, but is there only if the program uses Sys.
void version_from_sys(std::string_view program, OCamlBuild& build);

}  // namespace dwell
