#include "unwind/cfi.h"

#include "unwind/cursor.h"

namespace dwell::unwind {
namespace {

// DW_CFA_*, from section 7.24 of DWARF 5. The last three keep an operand in their low six bits.
enum CfiOpcode : uint8_t {
  kNop,
  kSetLoc,
  kAdvanceLoc1,
  kAdvanceLoc2,
  kAdvanceLoc4,
  kOffsetExtended,
  kRestoreExtended,
  kUndefinedRegister,
  kSameValue,
  kOtherRegister,
  kRememberState,
  kRestoreState,
  kDefCfa,
  kDefCfaRegister,
  kDefCfaOffset,
  kDefCfaExpression,
  kAddressExpression,
  kOffsetExtendedSf,
  kDefCfaSf,
  kDefCfaOffsetSf,
  kValOffset,
  kValOffsetSf,
  kValExpression,
  kNegateRaState = 0x2d,
  kGnuArgsSize = 0x2e,
  kAdvanceLoc = 0x40,
  kOffset = 0x80,
  kRestore = 0xc0,
};

class CfiMachine {
 public:
  CfiMachine(const Bytes& eh_frame, const Fde& fde, Row& row)
      : eh_frame_(eh_frame), fde_(fde), row_(row), location_(fde.start) {}

  bool run_to(uint64_t address) {
    if (!run(fde_.initial_instructions, address)) return false;
    initial_ = row_;
    return run(fde_.instructions, address);
  }

 private:
  bool run(const Bytes& instructions, uint64_t address) {
    cursor_ = Cursor(instructions);
    while (!cursor_.at_end() && location_ <= address) execute(cursor_.read<uint8_t>());
    return cursor_.ok();
  }

  void execute(uint8_t opcode) {
    const uint8_t low_bits = opcode & 0x3f;
    switch (opcode >= kAdvanceLoc ? opcode & 0xc0 : opcode) {
      case kAdvanceLoc:
        return advance(low_bits);
      case kAdvanceLoc1:
        return advance(cursor_.read<uint8_t>());
      case kAdvanceLoc2:
        return advance(cursor_.read<uint16_t>());
      case kAdvanceLoc4:
        return advance(cursor_.read<uint32_t>());
      case kSetLoc:
        location_ = cursor_.pointer(fde_.pointer_encoding);
        return;
      case kOffset:
        return set(low_bits, RegisterRule::kAtOffset, scaled(cursor_.uleb()));
      case kRestore:
        return restore(low_bits);
      case kRememberState:
        if (depth_ == remembered_.size()) return cursor_.fail();
        remembered_[depth_++] = row_;
        return;
      case kRestoreState:
        if (depth_ == 0) return cursor_.fail();
        row_ = remembered_[--depth_];
        return;
      case kGnuArgsSize:
        cursor_.uleb();
        return;
      case kNop:
      case kNegateRaState:  // Every return address is masked, signed or not.
        return;
      case kDefCfa:
      case kDefCfaSf:
      case kDefCfaRegister:
      case kDefCfaOffset:
      case kDefCfaOffsetSf:
      case kDefCfaExpression:
        return define_cfa(opcode);
      default:
        return define_register(opcode, cursor_.uleb());
    }
  }

  void define_cfa(uint8_t opcode) {
    CfaRule& cfa = row_.cfa;
    if (opcode == kDefCfaExpression) {
      cfa.kind = CfaRule::kExpression;
      cfa.operand = skip_expression();
    }
    if (opcode == kDefCfa || opcode == kDefCfaSf || opcode == kDefCfaRegister) {
      cfa.kind = CfaRule::kRegister;
      cfa.base = cursor_.uleb();
    }
    if (opcode == kDefCfa || opcode == kDefCfaOffset) cfa.offset = cursor_.uleb();
    if (opcode == kDefCfaSf || opcode == kDefCfaOffsetSf) cfa.offset = scaled(cursor_.sleb());
  }

  void define_register(uint8_t opcode, uint64_t number) {
    switch (opcode) {
      case kOffsetExtended:
        return set(number, RegisterRule::kAtOffset, scaled(cursor_.uleb()));
      case kOffsetExtendedSf:
        return set(number, RegisterRule::kAtOffset, scaled(cursor_.sleb()));
      case kValOffset:
        return set(number, RegisterRule::kIsOffset, scaled(cursor_.uleb()));
      case kValOffsetSf:
        return set(number, RegisterRule::kIsOffset, scaled(cursor_.sleb()));
      case kRestoreExtended:
        return restore(number);
      case kUndefinedRegister:
        return set(number, RegisterRule::kUndefined, 0);
      case kSameValue:
        return set(number, RegisterRule::kSame, 0);
      case kOtherRegister:
        return set(number, RegisterRule::kInRegister, cursor_.uleb());
      case kAddressExpression:
        return set(number, RegisterRule::kAtExpression, skip_expression());
      case kValExpression:
        return set(number, RegisterRule::kIsExpression, skip_expression());
      default:
        return cursor_.fail();
    }
  }

  void advance(uint64_t units) { location_ += units * fde_.code_alignment; }
  int32_t scaled(uint64_t units) const { return units * fde_.data_alignment; }

  // Higher numbers are vector registers, on which no frame address depends.
  void set(uint64_t number, RegisterRule::Kind kind, int32_t operand) {
    if (number < kRegisterCount) row_.registers[number] = {kind, operand};
  }

  void restore(uint64_t number) {
    if (number < kRegisterCount) row_.registers[number] = initial_.registers[number];
  }

  int32_t skip_expression() {
    const uint64_t start = cursor_.address();
    cursor_.take(cursor_.uleb());
    return start - eh_frame_.address;
  }

  const Bytes& eh_frame_;
  const Fde& fde_;
  Row& row_;
  uint64_t location_;
  Cursor cursor_{{}};
  Row initial_;
  std::array<Row, 4> remembered_;
  size_t depth_ = 0;
};

}  // namespace

bool run_cfi(const Architecture& architecture, const Bytes& eh_frame, const Fde& fde, uint64_t address, Row& row) {
  row = {};
  if (!CfiMachine(eh_frame, fde, row).run_to(address)) return false;
  // OCaml marks its stack switches as signal frames too. Only a real one says where the stack pointer was saved.
  if (fde.signal_frame && row.registers[architecture.sp].kind != RegisterRule::kSame) {
    row.caller = Arrival::kInterrupted;
  }
  return true;
}

}  // namespace dwell::unwind
