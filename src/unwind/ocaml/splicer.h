#pragma once

#include "unwind/ocaml/saved_stack.h"
#include "unwind/unwinder.h"

namespace dwell::unwind {

// One walk of a thread, in a process that has OCaml's bytecode interpreter.
struct InterpreterWalk {
  const Stack& walked;
  const Registers& registers;
  const Target& target;
  const OCamlSymbols& runtime;
  uint64_t domain_state = 0;  // As in InterpretingThread.

  bool is_interpreter(const Frame& frame) const {
    return frame.address() - runtime.interpreter().address < runtime.interpreter().size;
  }
  // Only then has the runtime finished loading its program.
  bool has_interpreter() const;
};

// Puts the OCaml functions that the bytecode interpreter is running in place of its frames, in one thread's stacks.
// It makes no system call and allocates nothing.
class BytecodeSplicer {
 public:
  // The two are of one size, and need not be initialised.
  BytecodeSplicer(std::span<uint64_t> scratch, std::span<Frame> storage) : leaf_first_(scratch), root_first_(storage) {}

  // Give it every walk. Without `program`, the interpreter's frames stay.
  // The frames that it returns have only their address, and last until the next call.
  Stack splice(const InterpreterWalk& walk, const std::optional<LoadedBytecode>& program);

 private:
  std::optional<StackScan> begin_scan(const InterpreterWalk& walk, size_t depth, const LoadedBytecode& program);
  Stack keep(size_t count, bool may_share, StopReason stop);

  std::span<uint64_t> leaf_first_;
  std::span<Frame> root_first_;
  size_t kept_ = 0;
  SavedStackFinder saved_stacks_;
};

}  // namespace dwell::unwind
