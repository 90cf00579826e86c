#pragma once

#include <array>
#include <cstdint>

#include "unwind/registers.h"

namespace dwell::unwind {

// How to find the canonical frame address: the caller's stack pointer.
struct CfaRule {
  enum Kind : uint8_t {
    kRegister,    // register + offset
    kLoaded,      // [register + operand] + offset
    kExpression,  // The expression at `operand` in .eh_frame.
  };
  Kind kind = kRegister;
  uint8_t base = 0;
  int32_t offset = 0;
  int32_t operand = 0;
};

// How to find the value that a register had in the caller.
struct RegisterRule {
  enum Kind : uint8_t {
    kSame,
    kUndefined,
    kAtOffset,      // [CFA + operand]
    kIsOffset,      // CFA + operand
    kInRegister,    // Register number `operand`.
    kAtExpression,  // At the address given by the expression at `operand` in .eh_frame.
    kIsExpression,
  };
  Kind kind = kSame;
  int32_t operand = 0;
};

// How control will come back to a frame, which says what its pc means.
enum class Arrival : uint8_t {
  kFromCall,     // It follows a call, which may never return: both rule and name are those of the byte before.
  kInterrupted,  // It is the next instruction to run.
  kFromReturn,   // A return is about to land there, perhaps on an exception handler: only the name is of the byte
                 // before.
  kFromJump,     // As kInterrupted, and the frame below has in effect ended.
};

// How to step from one instruction to its caller. An undefined return address marks the root.
struct Row {
  CfaRule cfa;
  std::array<RegisterRule, kRegisterCount> registers;
  // Where a signal frame keeps the pc, if apart from the return address register.
  RegisterRule interrupted_pc;
  Arrival caller = Arrival::kFromCall;
  bool guessed = false;  // It comes from no table, so what it yields must be checked.
};

inline Row root_row(const Architecture& architecture) {
  Row row;
  row.registers[architecture.return_address].kind = RegisterRule::kUndefined;
  return row;
}

// For a frame that begins with the saved frame pointer and the return address.
inline Row frame_pointer_row(const Architecture& architecture) {
  Row row = {.cfa = {.base = architecture.fp, .offset = 16}};
  row.registers[architecture.return_address] = {RegisterRule::kAtOffset, -8};
  row.registers[architecture.fp] = {RegisterRule::kAtOffset, -16};
  return row;
}

}  // namespace dwell::unwind
