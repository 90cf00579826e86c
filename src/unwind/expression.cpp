#include "unwind/expression.h"

#include <array>

#include "unwind/cursor.h"

namespace dwell::unwind {
namespace {

// The DW_OP_* of section 7.7.1 of DWARF 5 that describe frames in practice.
enum Operation : uint8_t {
  kDeref = 0x06,
  kConst1u = 0x08,
  kConst1s,
  kConst2u,
  kConst2s,
  kConst4u,
  kConst4s,
  kConst8u,
  kConst8s,
  kConstu,
  kConsts,
  kDup,
  kDrop,
  kOver,
  kSwap = 0x16,
  kAnd = 0x1a,
  kMinus = 0x1c,
  kMul = 0x1e,
  kNeg,
  kNot,
  kOr,
  kPlus,
  kPlusUconst,
  kShl,
  kShr,
  kXor = 0x27,
  kEq = 0x29,
  kGe,
  kGt,
  kLe,
  kLt,
  kNe,
  kLit0 = 0x30,
  kLit31 = 0x4f,
  kBreg0 = 0x70,
  kBreg31 = 0x8f,
  kBregx = 0x92,
};

std::optional<uint64_t> combine(uint8_t operation, uint64_t left, uint64_t right) {
  const auto order = static_cast<int64_t>(left) <=> static_cast<int64_t>(right);
  switch (operation) {
    case kAnd:
      return left & right;
    case kOr:
      return left | right;
    case kXor:
      return left ^ right;
    case kPlus:
      return left + right;
    case kMinus:
      return left - right;
    case kMul:
      return left * right;
    case kShl:
      return right < 64 ? left << right : 0;
    case kShr:
      return right < 64 ? left >> right : 0;
    case kEq:
      return std::is_eq(order);
    case kNe:
      return std::is_neq(order);
    case kGe:
      return std::is_gteq(order);
    case kGt:
      return std::is_gt(order);
    case kLe:
      return std::is_lteq(order);
    case kLt:
      return std::is_lt(order);
    default:
      return std::nullopt;
  }
}

class StackMachine {
 public:
  StackMachine(const Bytes& program, ExpressionContext& context) : cursor_(program), context_(context) {}

  std::optional<uint64_t> run(uint64_t initial) {
    push(initial);
    while (!cursor_.at_end()) execute(cursor_.read<uint8_t>());
    const uint64_t result = pop();
    return cursor_.ok() ? std::optional(result) : std::nullopt;
  }

 private:
  void execute(uint8_t operation) {
    if (operation >= kLit0 && operation <= kLit31) return push(operation - kLit0);
    if (operation >= kBreg0 && operation <= kBreg31) return push_register(operation - kBreg0);
    switch (operation) {
      case kBregx:
        return push_register(cursor_.uleb());
      case kConst1u:
        return push(cursor_.read<uint8_t>());
      case kConst1s:
        return push(cursor_.read<int8_t>());
      case kConst2u:
        return push(cursor_.read<uint16_t>());
      case kConst2s:
        return push(cursor_.read<int16_t>());
      case kConst4u:
        return push(cursor_.read<uint32_t>());
      case kConst4s:
        return push(cursor_.read<int32_t>());
      case kConst8u:
      case kConst8s:
        return push(cursor_.read<uint64_t>());
      case kConstu:
        return push(cursor_.uleb());
      case kConsts:
        return push(cursor_.sleb());
      default:
        return apply(operation, pop());
    }
  }

  void apply(uint8_t operation, uint64_t top) {
    switch (operation) {
      case kDrop:
        return;
      case kDeref:
        return push(context_.load(top));
      case kNeg:
        return push(-top);
      case kNot:
        return push(~top);
      case kPlusUconst:
        return push(top + cursor_.uleb());
      case kDup:
        push(top);
        return push(top);
      case kOver:
      case kSwap: {
        const uint64_t second = pop();
        if (operation == kOver) push(second);
        push(top);
        return push(second);
      }
      default:
        return push(combine(operation, pop(), top));
    }
  }

  void push_register(unsigned number) {
    const std::optional<uint64_t> value = context_.register_value(number);
    if (!value) return cursor_.fail();
    push(*value + cursor_.sleb());
  }

  void push(std::optional<uint64_t> value) {
    if (!value || size_ == stack_.size()) return cursor_.fail();
    stack_[size_++] = *value;
  }

  uint64_t pop() {
    if (size_ != 0) return stack_[--size_];
    cursor_.fail();
    return 0;
  }

  Cursor cursor_;
  ExpressionContext& context_;
  std::array<uint64_t, 16> stack_;
  size_t size_ = 0;
};

}  // namespace

std::optional<uint64_t> evaluate_expression(const Bytes& bytes, uint64_t cfa, ExpressionContext& context) {
  Cursor cursor(bytes);
  const Bytes program = cursor.take(cursor.uleb());
  if (program.size == 0) return std::nullopt;
  return StackMachine(program, context).run(cfa);
}

}  // namespace dwell::unwind
