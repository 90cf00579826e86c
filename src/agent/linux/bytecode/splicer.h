#pragma once

#include "agent/linux/bytecode/stack_scan.h"
#include "unwind/unwinder.h"

namespace dwell::agent {

// Puts the OCaml functions that the bytecode interpreter is running in place of its frames, in one thread's stacks.
// It is safe in a signal handler.
class BytecodeSplicer {
 public:
  // Give it every walk. The frames that it returns have only their address, and last until the next call.
  unwind::Stack splice(const unwind::Stack& walked, const unwind::Registers& registers, const unwind::Target& target);

 private:
  struct Storage;

  std::optional<StackScan> begin_scan(const LoadedBytecode& program, std::span<const unwind::Frame> from_interpreter,
                                      const unwind::Registers& registers, const unwind::Target& target);
  unwind::Stack keep(size_t count, bool may_share, StopReason stop);

  Storage* storage_ = nullptr;
  size_t kept_ = 0;
  // The runtime's own record is another thread's while this one runs C code without the lock.
  InterpreterStack last_stack_;
};

}  // namespace dwell::agent
