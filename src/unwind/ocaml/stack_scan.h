#pragma once

#include <optional>
#include <span>

#include "unwind/memory.h"

namespace dwell::unwind {

// A loaded program. The runtime has replaced its opcodes with numbers of its own.
struct LoadedBytecode {
  Bytes code;
  int32_t push_return_address = 0;
  int32_t stop = 0;
  bool has_fibers = false;  // As in OCaml 5.
};

// The memory of one of the interpreter's stacks, which grows down.
struct InterpreterStack {
  uint64_t low = 0;
  uint64_t high = 0;

  bool holds(uint64_t sp) const { return sp % 8 == 0 && low < sp && sp <= high; }
};

// Finds the callers on the stack of OCaml's bytecode interpreter, innermost first. The stack has no links, but its
// only pointers into the code are return addresses and exception handlers, whose neighbours tell them apart.
// Each position is an address inside the instruction that a function is running.
class StackScan {
 public:
  // `pc` is the interpreter's, where it is known.
  StackScan(Memory& memory, const LoadedBytecode& program, InterpreterStack stack, uint64_t sp,
            std::optional<uint64_t> pc)
      : memory_(memory), program_(program), stack_(stack), sp_(sp), pc_(pc) {}

  // Fills `positions` up to the end of the stack or, with `stops_at_callback`, to the next place where C called back
  // into OCaml. Returns how many there were.
  size_t read_run(std::span<uint64_t> positions, bool stops_at_callback);

  // Until the first read.
  bool has_pc() const { return pc_.has_value(); }
  // Whether the top of the stack holds the position that the interpreter saves as it calls C, and it is near `pc`.
  bool has_saved(uint64_t pc) { return saved_slot(pc).has_value(); }

 private:
  std::optional<uint64_t> next(bool stops_at_callback);
  uint64_t word_at(uint64_t address);
  int32_t code_word_at(uint64_t address) const;
  bool is_position(uint64_t word) const { return word % 4 == 0 && program_.code.contains(word); }
  std::optional<uint64_t> saved_slot(uint64_t pc);
  bool is_handler(uint64_t slot);
  bool is_callback(uint64_t slot);
  bool awaits_arguments(uint64_t return_address) const;
  bool enter_parent();

  Memory& memory_;
  LoadedBytecode program_;
  InterpreterStack stack_;
  uint64_t sp_;
  std::optional<uint64_t> pc_;
  uint64_t last_position_ = 0;  // 0 at the start of each run of the interpreter.
  int fibers_entered_ = 0;
};

}  // namespace dwell::unwind
