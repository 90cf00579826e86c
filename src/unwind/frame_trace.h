#pragma once

#include "unwind/effect.h"
#include "unwind/memory.h"
#include "unwind/row.h"

namespace dwell::unwind {

Effect effect_at(const Architecture& architecture, const Bytes& text, uint64_t address);

// The row for a function's first instruction.
Row entry_row(const Architecture& architecture);

// What a run of instructions has done to the registers, in terms of their values where it began.
class FrameTrace {
 public:
  FrameTrace() = default;
  explicit FrameTrace(const Architecture& architecture);

  void apply(const Effect& effect);

  // Given the row where the run ends, finds the one where it began.
  bool row_at_start(const Row& at_end, Row& row) const;
  // Whether the run has taken down the frame that `body` describes.
  bool has_left(const Row& body) const;

 private:
  // base + offset, or what is in memory there.
  struct Value {
    enum Kind : uint8_t { kUnknown, kSum, kLoaded };
    Kind kind = kUnknown;
    uint8_t base = 0;
    int32_t offset = 0;

    Value plus(int64_t addend) const;
    bool operator==(const Value&) const = default;
  };

  void apply(const Effect::Move& move);
  Value load(const Value& address) const;

  const Architecture* architecture_ = nullptr;
  std::array<Value, kRegisterCount> values_;
  std::array<Value, kRegisterCount> saved_at_;  // Where each register's first value has been put.
};

}  // namespace dwell::unwind
