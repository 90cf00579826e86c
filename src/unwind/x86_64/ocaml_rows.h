#pragma once

#include "unwind/find_row.h"

namespace dwell::unwind::x86_64 {

// Corrects the rows that OCaml's code generator and runtime get wrong. They are known by their instructions, so this
// needs no symbols.
void mend_ocaml_row(const Bytes& function, Site site, Row& row);

}  // namespace dwell::unwind::x86_64
