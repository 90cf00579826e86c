#pragma once

#include "unwind/memory.h"

namespace dwell::agent {

// These are safe in a signal handler.

// The machine code of OCaml's interpreter; empty unless this process runs bytecode.
unwind::Bytes interpreter_code();
// The program's bytecode; empty until it has been loaded and the recorder has been told.
unwind::Bytes announced_bytecode();

}  // namespace dwell::agent
