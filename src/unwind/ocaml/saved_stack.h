#pragma once

#include <optional>

#include "unwind/ocaml/runtime.h"
#include "unwind/ocaml/stack_scan.h"

namespace dwell::unwind {

// What the runtime records of one thread's interpreter stack. `sp` is as of the last call to C or the collector.
struct SavedStack {
  InterpreterStack bounds;
  uint64_t sp = 0;
};

// A thread that is in the interpreter.
struct InterpretingThread {
  const OCamlSymbols& runtime;
  Memory& memory;
  uint64_t interpreter_sp;  // Of the interpreter's innermost C frame.
  uint64_t root_sp;         // Of the outermost C frame.
  // In OCaml 5, the thread's own domain state, or 0 to have it looked for in the interpreter's frame.
  uint64_t domain_state;
};

// Finds one thread's record, time after time. The runtime's own is that of whichever thread last held its lock, and the
// threads library keeps the others in a ring. Each tells whose it is, by pointing to the interpreter's jump buffer.
class SavedStackFinder {
 public:
  std::optional<SavedStack> find(const InterpretingThread& thread);

 private:
  uint64_t domain_state_ = 0;
  uint64_t ring_entry_ = 0;
  uint64_t misses_ = 0;  // Since the ring was last found.
};

}  // namespace dwell::unwind
