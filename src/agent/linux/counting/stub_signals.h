#pragma once

namespace dwell::agent {

// Makes a signal that arrives in a stub look as if it had arrived in the program's own code. Samples need that to be
// unwound, and a program's handler for faults may look at the pc, as OCaml's does to raise Stack_overflow.
void hide_stubs_from_signals();

}  // namespace dwell::agent
