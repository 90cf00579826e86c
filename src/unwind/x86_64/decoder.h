#pragma once

#include <cstdint>

#include "unwind/memory.h"

namespace dwell::unwind::x86_64 {

// As much of an instruction as it takes to follow the stack pointer. Registers go by their numbers in the encoding.
struct Instruction {
  static constexpr uint16_t kTwoByte = 0x0f00;  // Added to opcodes that follow 0f.
  static constexpr uint16_t kVector = 0xffff;   // Any opcode of the other maps.
  static constexpr uint8_t kNoRegister = 0xff;

  uint16_t opcode = 0;
  uint8_t length = 0;
  uint8_t modrm_offset = 0;           // 0 if it has no ModRM byte.
  bool wide = false;                  // Its operands have 64 bits.
  uint8_t reg = kNoRegister;          // From ModRM; for some opcodes it chooses the operation.
  uint8_t operand = kNoRegister;      // The other register, from ModRM or from the opcode.
  uint8_t memory_base = kNoRegister;  // If the other operand is memory at this register plus `displacement`.
  bool rip_relative = false;
  int32_t displacement = 0;
  int32_t immediate = 0;

  uint8_t operation() const { return reg & 7; }
  bool is_call() const { return opcode == 0xe8 || (opcode == 0xff && operation() == 2); }
};

// Decodes the instruction with which `bytes` begin. False if it is invalid or cut short.
bool decode(const Bytes& bytes, Instruction& instruction);

}  // namespace dwell::unwind::x86_64
