#include "unwind/x86_64/effects.h"

#include "unwind/pattern.h"
#include "unwind/registers.h"
#include "unwind/x86_64/decoder.h"

namespace dwell::unwind::x86_64 {
namespace {

using Move = Effect::Move;

uint8_t dwarf_number(uint8_t encoded) {
  constexpr std::array kLowEight = {kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi};
  return encoded < kLowEight.size() ? uint8_t{kLowEight[encoded]} : encoded;
}

Effect::Flow flow_of(const Instruction& instruction) {
  const uint16_t opcode = instruction.opcode;
  if (instruction.is_call()) return Effect::kCall;
  if (opcode == 0xff && instruction.operation() == 4) return Effect::kIndirectJump;
  if (opcode == 0xc2 || opcode == 0xc3) return Effect::kReturn;
  if (opcode == 0xe9 || opcode == 0xeb) return Effect::kJump;
  if (opcode >> 4 == 0x7 || opcode >> 4 == 0xf8 || opcode >> 2 == 0xe0 >> 2) return Effect::kBranch;
  return opcode == 0xcc || opcode == 0xf4 || opcode == 0x0f0b ? Effect::kTrap : Effect::kNext;
}

void add_push_or_pop(const Instruction& instruction, Effect& effect) {
  const uint16_t opcode = instruction.opcode;
  const bool is_leave = opcode == 0xc9;
  const uint8_t reg = is_leave ? uint8_t{kRbp} : dwarf_number(instruction.operand);
  const bool pushes_memory = opcode == 0xff && instruction.operation() == 6;
  if (opcode >> 3 == 0x50 >> 3 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c || pushes_memory) {
    effect.add(Move::kCopy, kRsp, kRsp, -8);
    if (reg != Instruction::kNoRegister && reg != kRsp) effect.add(Move::kStore, reg, kRsp);
  } else if (opcode >> 3 == 0x58 >> 3 || opcode == 0x8f || opcode == 0x9d || is_leave) {
    if (is_leave) effect.add(Move::kCopy, kRsp, kRbp);
    if (reg != Instruction::kNoRegister) effect.add(Move::kLoad, reg, kRsp);
    effect.add(Move::kCopy, kRsp, kRsp, 8);
  }
}

void add_arithmetic(const Instruction& instruction, Effect& effect) {
  const uint16_t opcode = instruction.opcode;
  const uint8_t reg = dwarf_number(instruction.reg);
  const uint8_t operand = dwarf_number(instruction.operand);
  const auto copy = [&](uint8_t to, uint8_t from, int32_t offset) {
    if ((to == kRsp && from == kRbp) || ((to == kRsp || to == kRbp) && from == kRsp)) {
      effect.add(Move::kCopy, to, from, offset);
    } else if (to == kRsp) {
      effect.add(Move::kSpoil, kRsp);
    }
  };
  constexpr uint8_t kAdd = 0, kSubtract = 5, kCompare = 7;
  if (opcode == 0x89) {
    copy(operand, reg, 0);
  } else if (opcode == 0x8b) {
    copy(reg, operand, 0);
  } else if (opcode == 0x8d) {
    copy(reg, dwarf_number(instruction.memory_base), instruction.displacement);
  } else if ((opcode == 0x81 || opcode == 0x83) && operand == kRsp && instruction.operation() != kCompare) {
    const bool adds = instruction.operation() == kAdd;
    const bool is_sum = adds || instruction.operation() == kSubtract;
    copy(kRsp, is_sum ? uint8_t{kRsp} : Instruction::kNoRegister,
         adds ? instruction.immediate : -int64_t{instruction.immediate});
  } else if (opcode < 0x38 && (opcode & 5) == 1) {
    copy((opcode & 2) != 0 ? reg : operand, Instruction::kNoRegister, 0);
  }
}

}  // namespace

Effect effect_of(const Bytes& bytes) {
  Instruction instruction;
  if (!decode(bytes, instruction)) return {};
  Effect effect = {.flow = flow_of(instruction),
                   .length = instruction.length,
                   .target = bytes.address + instruction.length + instruction.immediate};
  add_push_or_pop(instruction, effect);
  if (instruction.wide) add_arithmetic(instruction, effect);
  return effect;
}

int pushes_since_frame_pointer(const Bytes& text, uint64_t address) {
  constexpr int kSavedRegisters = 5;
  for (int count = 0; count < kSavedRegisters; ++count) {
    if (matches(text, address - 4, {0x55, 0x48, 0x89, 0xe5})) return count;
    if (!text.contains(address - 1) || *text.at(address - 1) >> 3 != 0x50 >> 3) break;
    address -= matches(text, address - 2, {0x41}) ? 2 : 1;
  }
  return -1;
}

}  // namespace dwell::unwind::x86_64
