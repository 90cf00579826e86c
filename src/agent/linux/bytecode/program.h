#pragma once

#include "agent/linux/bytecode/stack_scan.h"

namespace dwell::agent {

// These are safe in a signal handler.

// The machine code of OCaml's interpreter; empty unless this process runs bytecode.
unwind::Bytes interpreter_code();
// Call it with the interpreter on the stack. Nothing until the program is loaded and the recorder has been told.
std::optional<LoadedBytecode> announced_bytecode();

}  // namespace dwell::agent
