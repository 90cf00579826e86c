#pragma once

#include <optional>

#include "binary/binary.h"
#include "unwind/x86_64/decoder.h"
#include "wire/calls_records.h"

namespace dwell::calls {

// An x86-64 instruction at its linked address.
struct Instruction : unwind::x86_64::Instruction {
  const uint8_t* bytes = nullptr;
  uint32_t address = 0;

  // Nothing if `code` does not hold a valid one there.
  static std::optional<Instruction> at(const unwind::Bytes& code, uint32_t address) {
    Instruction instruction;
    if (!decode(code.from(address), instruction)) return std::nullopt;
    instruction.bytes = code.at(address);
    instruction.address = address;
    return instruction;
  }

  uint32_t end() const { return address + length; }
  // Of a direct branch or call.
  uint32_t target() const { return end() + immediate; }
  // Of an operand that is relative to %rip.
  uint32_t operand_address() const { return end() + displacement; }

  bool is_conditional() const { return (opcode & 0xfff0) == 0x70 || (opcode & 0xfff0) == 0x0f80; }
  bool is_direct_jump() const { return opcode == 0xe9 || opcode == 0xeb; }
  bool is_direct_call() const { return opcode == 0xe8; }
  bool is_indirect_jump() const { return opcode == 0xff && operation() == 4; }
  // loop and jrcxz, which have no long form.
  bool is_counting_branch() const { return (opcode & 0xfffc) == 0xe0; }
  bool is_branch() const { return is_conditional() || is_direct_jump() || is_counting_branch(); }
  bool is_short_branch() const { return is_branch() && opcode != 0xe9 && opcode < kTwoByte; }
  bool is_padding() const { return wire::is_padding_opcode(opcode); }
  // Whether the next instruction can be reached only from somewhere else.
  bool ends_flow() const {
    return is_direct_jump() || is_indirect_jump() || opcode == 0xc3 || opcode == 0xc2 || opcode == 0xf4 ||
           opcode == 0x0f0b;
  }
};

inline unwind::Bytes as_code(std::string_view bytes, uint64_t address) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), address};
}

}  // namespace dwell::calls
