#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace dwell::unwind {

// What one instruction does to the flow of control and to the frame, on any processor.
struct Effect {
  enum Flow : uint8_t { kNext, kCall, kReturn, kJump, kBranch, kIndirectJump, kTrap };

  struct Move {
    enum Kind : uint8_t {
      kCopy,   // reg = base + offset
      kLoad,   // reg = [base + offset]
      kStore,  // [base + offset] = reg
      kSpoil,  // reg = something else
    };
    Kind kind;
    uint8_t reg;
    uint8_t base;
    int32_t offset;
  };

  void add(Move::Kind kind, unsigned reg, unsigned base = 0, int32_t offset = 0) {
    storage[count++] = {kind, static_cast<uint8_t>(reg), static_cast<uint8_t>(base), offset};
  }
  std::span<const Move> moves() const { return std::span(storage).first(count); }
  bool goes_on() const { return flow == kNext || flow == kCall || flow == kBranch; }
  bool has_target() const { return flow == kJump || flow == kBranch; }

  Flow flow = kTrap;  // Also for bytes that are no instruction.
  uint8_t length = 1;
  uint8_t count = 0;
  uint64_t target = 0;  // Of a jump or a branch.
  std::array<Move, 3> storage;
};

}  // namespace dwell::unwind
