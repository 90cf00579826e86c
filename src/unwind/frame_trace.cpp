#include "unwind/frame_trace.h"

#include "unwind/arm64/effects.h"
#include "unwind/x86_64/effects.h"

namespace dwell::unwind {

Effect effect_at(const Architecture& architecture, const Bytes& text, uint64_t address) {
  return (architecture.cpu == Cpu::kX86_64 ? x86_64::effect_of : arm64::effect_of)(text.from(address));
}

Row entry_row(const Architecture& architecture) {
  Row row = {.cfa = {.base = architecture.sp}};
  if (architecture.cpu == Cpu::kX86_64) {
    row.cfa.offset = 8;
    row.registers[architecture.return_address] = {RegisterRule::kAtOffset, -8};
  }
  return row;
}

FrameTrace::Value FrameTrace::Value::plus(int64_t addend) const {
  constexpr int64_t kLargestFrame = 1 << 28;
  const int64_t sum = offset + addend;
  if (kind != kSum || sum <= -kLargestFrame || sum >= kLargestFrame) return {};
  return {kSum, base, static_cast<int32_t>(sum)};
}

FrameTrace::FrameTrace(const Architecture& architecture) : architecture_(&architecture) {
  for (uint8_t number = 0; number < kRegisterCount; ++number) values_[number] = {Value::kSum, number};
}

void FrameTrace::apply(const Effect& effect) {
  for (const Effect::Move& move : effect.moves()) apply(move);
}

void FrameTrace::apply(const Effect::Move& move) {
  const Value address = values_[move.base].plus(move.offset);
  Value& value = values_[move.reg];
  switch (move.kind) {
    case Effect::Move::kCopy:
      value = address;
      return;
    case Effect::Move::kLoad:
      value = load(address);
      return;
    case Effect::Move::kStore:
      // A prologue saves a register before anything else can spill it.
      if (value == Value{Value::kSum, move.reg} && saved_at_[move.reg] == Value{}) saved_at_[move.reg] = address;
      return;
    case Effect::Move::kSpoil:
      value = {};
      return;
  }
}

FrameTrace::Value FrameTrace::load(const Value& address) const {
  if (address.kind != Value::kSum) return {};
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    if (saved_at_[number] == address) return {Value::kSum, number};
  }
  const bool is_yet_to_be_written = address.base == architecture_->sp && address.offset < 0;
  return is_yet_to_be_written ? Value{} : Value{Value::kLoaded, address.base, address.offset};
}

bool FrameTrace::row_at_start(const Row& at_end, Row& row) const {
  if (at_end.cfa.kind != CfaRule::kRegister || at_end.cfa.base >= kRegisterCount) return false;
  const Value cfa = values_[at_end.cfa.base].plus(at_end.cfa.offset);
  if (cfa.kind != Value::kSum || (cfa.base == architecture_->sp && cfa.offset < 0)) return false;
  Row found = {.cfa = {.base = cfa.base, .offset = cfa.offset}, .guessed = at_end.guessed};
  for (uint8_t number = 0; number < kRegisterCount; ++number) {
    const RegisterRule& rule = at_end.registers[number];
    if (rule.kind != RegisterRule::kSame && rule.kind != RegisterRule::kAtOffset) return false;
    if (number == architecture_->sp) continue;
    const Value value = rule.kind == RegisterRule::kSame ? values_[number] : load(cfa.plus(rule.operand));
    if (value.kind == Value::kLoaded && value.base == cfa.base) {
      found.registers[number] = {RegisterRule::kAtOffset, value.offset - cfa.offset};
    } else if (number == architecture_->return_address && value != Value{Value::kSum, number}) {
      return false;
    }
  }
  row = found;
  return true;
}

bool FrameTrace::has_left(const Row& body) const {
  const auto is_reloaded = [&](unsigned number) { return values_[number].kind == Value::kLoaded; };
  if (body.cfa.base == architecture_->fp) return is_reloaded(architecture_->fp);
  const bool must_reload_link =
      architecture_->cpu == Cpu::kArm64 && body.registers[arm64::kLr].kind != RegisterRule::kSame;
  const int32_t size = body.cfa.offset - entry_row(*architecture_).cfa.offset;
  return values_[architecture_->sp] == Value{Value::kSum, architecture_->sp, size} &&
         (!must_reload_link || is_reloaded(arm64::kLr));
}

}  // namespace dwell::unwind
