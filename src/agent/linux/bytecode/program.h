#pragma once

#include "unwind/ocaml/stack_scan.h"

namespace dwell::agent {

// These are safe in a signal handler.

bool runs_bytecode();
// Call it with the interpreter on the stack. Nothing until the program is loaded and the recorder has been told.
std::optional<unwind::LoadedBytecode> announced_bytecode();

}  // namespace dwell::agent
