#pragma once

#include <cstdint>
#include <optional>

#include "unwind/memory.h"

namespace dwell::unwind {

// What an expression can see. The values are empty where they cannot be had.
class ExpressionContext {
 public:
  virtual std::optional<uint64_t> register_value(unsigned number) = 0;
  virtual std::optional<uint64_t> load(uint64_t address) = 0;

 protected:
  ~ExpressionContext() = default;
};

// Evaluates the DWARF expression, preceded by its length, with which `bytes` begin. `cfa` starts on the stack.
std::optional<uint64_t> evaluate_expression(const Bytes& bytes, uint64_t cfa, ExpressionContext& context);

}  // namespace dwell::unwind
