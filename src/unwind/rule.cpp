#include "unwind/rule.h"

namespace dwell::unwind {
namespace {

// The slot in which a register is saved, or 0 if a Rule cannot say it.
uint8_t slot_of(const RegisterRule& rule) {
  const bool fits = rule.operand < 0 && rule.operand >= -8 * UINT8_MAX && rule.operand % 8 == 0;
  return rule.kind == RegisterRule::kAtOffset && fits ? -rule.operand / 8 : 0;
}

}  // namespace

Rule compact(const Architecture& architecture, const Row& row) {
  const RegisterRule& return_address = row.registers[architecture.return_address];
  const RegisterRule& fp = row.registers[architecture.fp];
  if (return_address.kind == RegisterRule::kUndefined) return {.kind = Rule::kRoot};

  Rule rule = {.cfa_words = static_cast<uint16_t>(row.cfa.offset / 8),
               .return_slot = slot_of(return_address),
               .fp_slot = slot_of(fp),
               .caller = row.caller,
               .guessed = row.guessed};
  const bool plain_cfa = row.cfa.kind == CfaRule::kRegister && row.cfa.offset == 8 * rule.cfa_words &&
                         row.registers[architecture.sp].kind == RegisterRule::kSame;
  const bool plain_slots = rule.return_slot != 0 && (rule.fp_slot != 0 || fp.kind == RegisterRule::kSame);
  if (plain_cfa && plain_slots && row.cfa.base == architecture.sp) rule.kind = Rule::kFromSp;
  if (plain_cfa && plain_slots && row.cfa.base == architecture.fp) rule.kind = Rule::kFromFp;
  return rule;
}

}  // namespace dwell::unwind
