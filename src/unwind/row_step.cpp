#include "unwind/row_step.h"

#include <algorithm>

#include "unwind/expression.h"

namespace dwell::unwind {
namespace {

// The registers of one frame, and the rules of its row applied to them.
class FrameView final : public ExpressionContext {
 public:
  FrameView(const Target& target, const Frame& frame, std::span<const Frame> callees, const Registers* leaf,
            RowStep& outcome, int nesting = 0)
      : target_(target), frame_(frame), callees_(callees), leaf_(leaf), outcome_(outcome), nesting_(nesting) {}

  bool load_row() {
    const Code* code = target_.code.find(frame_.site().address);
    eh_frame_ = code != nullptr ? code->eh_frame : Bytes{};
    if (target_.recent_rows != nullptr)
      return target_.recent_rows->find(target_.architecture, code, frame_.site(), row_);
    return find_row(target_.architecture, code, frame_.site(), row_);
  }

  const Row& row() const { return row_; }

  std::optional<uint64_t> cfa() {
    const CfaRule& rule = row_.cfa;
    if (rule.kind == CfaRule::kExpression) return expression(rule.operand, 0);
    std::optional<uint64_t> base = register_value(rule.base);
    if (base && rule.kind == CfaRule::kLoaded) base = load(*base + rule.operand);
    return base ? std::optional(*base + rule.offset) : std::nullopt;
  }

  // The value in the caller of the register that `rule` describes.
  std::optional<uint64_t> restore(const RegisterRule& rule, unsigned number, uint64_t cfa) {
    switch (rule.kind) {
      case RegisterRule::kSame:
        return register_value(number);
      case RegisterRule::kInRegister:
        return register_value(rule.operand);
      case RegisterRule::kAtOffset:
        return load(cfa + rule.operand);
      case RegisterRule::kIsOffset:
        return cfa + rule.operand;
      case RegisterRule::kIsExpression:
        return expression(rule.operand, cfa);
      case RegisterRule::kAtExpression:
        if (const std::optional<uint64_t> address = expression(rule.operand, cfa)) return load(*address);
        break;
      case RegisterRule::kUndefined:
        break;
    }
    return std::nullopt;
  }

  std::optional<uint64_t> register_value(unsigned number) override {
    const Architecture& architecture = target_.architecture;
    if (number == architecture.sp) return frame_.sp;
    if (number == architecture.fp) {
      outcome_.used_fp = true;
      return frame_.fp != kUnknownFp ? std::optional(frame_.fp) : missing();
    }
    if (architecture.cpu == Cpu::kX86_64 && number == x86_64::kRip) return frame_.pc;
    return number < kRegisterCount ? trace(number) : std::nullopt;
  }

  std::optional<uint64_t> load(uint64_t address) override {
    uint64_t word = 0;
    if (target_.memory.read(address, word)) return word;
    outcome_.stop = StopReason::kUnreadableStack;
    return std::nullopt;
  }

 private:
  std::optional<uint64_t> trace(unsigned number) {
    constexpr int kDeepestNesting = 4;
    if (nesting_ == kDeepestNesting) return std::nullopt;
    for (size_t index = 0; index < callees_.size(); ++index) {
      FrameView callee(target_, callees_[index], callees_.subspan(index + 1), leaf_, outcome_, nesting_ + 1);
      if (!callee.load_row()) return std::nullopt;
      const RegisterRule& rule = callee.row().registers[number];
      if (rule.kind == RegisterRule::kSame) continue;
      const std::optional<uint64_t> callee_cfa = callee.cfa();
      return callee_cfa ? callee.restore(rule, number, *callee_cfa) : std::nullopt;
    }
    uint64_t value = 0;
    return leaf_ != nullptr && leaf_->get(number, value) ? std::optional(value) : missing();
  }

  std::optional<uint64_t> missing() {
    outcome_.stop = StopReason::kMissingRegister;
    return std::nullopt;
  }

  std::optional<uint64_t> expression(uint32_t offset, uint64_t cfa) {
    return evaluate_expression(eh_frame_.from(eh_frame_.address + offset), cfa, *this);
  }

  const Target& target_;
  const Frame& frame_;
  std::span<const Frame> callees_;
  const Registers* leaf_;
  RowStep& outcome_;
  int nesting_;
  Bytes eh_frame_;
  Row row_;
};

}  // namespace

bool RecentRows::find(const Architecture& architecture, const Code* code, Site site, Row& row) {
  if (code == nullptr) return find_row(architecture, code, site, row);
  const Key key = {site.address, code->identity};
  if (const auto* found = std::ranges::find(keys_, key); found != keys_.end()) {
    row = rows_[found - keys_.begin()];
    return true;
  }
  if (!find_row(architecture, code, site, row)) return false;
  const size_t slot = added_++ % keys_.size();
  keys_[slot] = key;
  rows_[slot] = row;
  return true;
}

RowStep step_by_row(const Target& target, const Frame& frame, std::span<const Frame> callees, const Registers* leaf,
                    Frame& caller) {
  const Architecture& architecture = target.architecture;
  RowStep outcome = {.stop = StopReason::kBadUnwindInfo};
  FrameView view(target, frame, callees, leaf, outcome);
  const std::optional<uint64_t> cfa = view.load_row() ? view.cfa() : std::nullopt;
  if (!cfa) return outcome;

  const Row& row = view.row();
  const auto restore = [&](unsigned number) { return view.restore(row.registers[number], number, *cfa); };
  const std::optional<uint64_t> pc = row.interrupted_pc.kind == RegisterRule::kSame
                                         ? restore(architecture.return_address)
                                         : view.restore(row.interrupted_pc, 0, *cfa);
  const bool sp_is_cfa = row.registers[architecture.sp].kind == RegisterRule::kSame;
  const std::optional<uint64_t> sp = sp_is_cfa ? cfa : restore(architecture.sp);
  if (!pc || !sp) return outcome;
  caller.pc = *pc & architecture.address_mask;
  caller.sp = *sp;
  const bool keeps_fp = row.registers[architecture.fp].kind == RegisterRule::kSame;
  caller.fp = keeps_fp ? frame.fp : restore(architecture.fp).value_or(kUnknownFp);
  caller.arrival = row.caller;
  return {.used_fp = outcome.used_fp};
}

std::optional<uint64_t> register_in(const Target& target, const Frame& frame, std::span<const Frame> callees,
                                    const Registers* leaf, unsigned number) {
  RowStep outcome;
  return FrameView(target, frame, callees, leaf, outcome).register_value(number);
}

}  // namespace dwell::unwind
