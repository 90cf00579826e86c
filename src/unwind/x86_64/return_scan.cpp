#include "unwind/x86_64/return_scan.h"

#include <algorithm>
#include <optional>

#include "unwind/pattern.h"
#include "unwind/x86_64/decoder.h"

namespace dwell::unwind::x86_64 {
namespace {

constexpr uint8_t kEncodedRsp = 4, kEncodedRbp = 5, kEncodedR11 = 11;
constexpr std::array<Register, 16> kByEncoding = {kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi,
                                                  kR8,  kR9,  kR10, kR11, kR12, kR13, kR14, kR15};

// What an instruction does to the flow of control.
enum class Flow { kNext, kCall, kPush, kJump, kBranch, kReturn, kJumpToPopped, kLost };

// One path through the code. The stack pointer is `offset` from the value that `base` had where the scan began.
class Path {
 public:
  Path() = default;
  explicit Path(Site site) : next_(site.pc()) {
    popped_from_.fill(kNotPopped);
    if (!site.exact) call_offset_ = 0;
  }

  Flow step(const Bytes& text) {
    Instruction instruction;
    if (!decode(text.from(next_), instruction)) return Flow::kLost;
    const uint64_t address = next_;
    next_ += instruction.length;
    target_ = next_ + instruction.immediate;
    if (instruction.opcode == 0xff && instruction.operation() == 4) return jump_indirectly(text, address, instruction);
    return execute(instruction);
  }

  std::optional<int64_t> depth_below_rbp() const {
    return rbp_offset_ ? std::optional(*rbp_offset_ - offset_) : std::nullopt;
  }
  uint64_t target() const { return target_; }
  void take_jump() { next_ = target_; }

  // A path that ran off a call that never returns, into the next function, breaks the stack's alignment.
  bool is_aligned() const { return base_ != kRsp || !call_offset_ || (offset_ + 8 - *call_offset_) % 16 == 0; }

  // For a path that has reached a return.
  bool to_row(Row& row) const {
    if (!sp_known_ || offset_ < 0) return false;
    row = {.cfa = {.base = base_, .offset = offset_ + 8}};
    row.registers[kRip] = {RegisterRule::kAtOffset, -8};
    for (size_t number = 0; number < popped_from_.size(); ++number) {
      if (popped_from_[number] == kNotPopped || number == kEncodedRsp) continue;
      row.registers[kByEncoding[number]] = {RegisterRule::kAtOffset, popped_from_[number] - row.cfa.offset};
    }
    return true;
  }

 private:
  static constexpr int32_t kNotPopped = INT32_MIN;

  Flow jump_indirectly(const Bytes& text, uint64_t address, const Instruction& jump) {
    if (jump.operand == kEncodedR11 && popped_from_[kEncodedR11] == offset_ - 8) {
      move_sp(-8);
      return Flow::kJumpToPopped;
    }
    if (!jump.rip_relative) return Flow::kLost;
    // A tail call through the GOT. The lazy binder's, after `push GOT(%rip)`, takes two words off the stack.
    if (matches(text, address - 6, {0xff, 0x35})) move_sp(16);
    return Flow::kReturn;
  }

  Flow execute(const Instruction& instruction) {
    const uint16_t opcode = instruction.opcode;
    if (instruction.is_call()) {
      call_offset_ = sp_known_ ? std::optional(offset_) : std::nullopt;
      return Flow::kCall;
    }
    if (opcode == 0xc3 || opcode == 0xc2) return Flow::kReturn;
    if (opcode == 0xe9 || opcode == 0xeb) return Flow::kJump;
    if ((opcode & 0xfff0) == 0x70 || (opcode & 0xfff0) == 0x0f80 || (opcode & 0xfffc) == 0xe0) return Flow::kBranch;
    if (opcode == 0xcc || opcode == 0xf4 || opcode == 0x0f0b) return Flow::kLost;
    if ((opcode & 0xfff8) == 0x50 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
        (opcode == 0xff && instruction.operation() == 6)) {
      move_sp(-8);
      return Flow::kPush;
    }
    if ((opcode & 0xfff8) == 0x58 || opcode == 0x8f || opcode == 0x9d) {
      pop(instruction.operand);
    } else if (opcode == 0xc9) {
      set_sp_from_rbp(0);
      pop(kEncodedRbp);
    } else {
      compute(instruction);
    }
    return Flow::kNext;
  }

  void compute(const Instruction& instruction) {
    const uint16_t opcode = instruction.opcode;
    const bool is_arithmetic = opcode < 0x38 && (opcode & 5) == 1;
    const bool has_immediate = (opcode == 0x81 || opcode == 0x83) && instruction.operation() != 7;
    const bool is_move = opcode == 0x89 || opcode == 0x8b;
    if (!instruction.wide || !(is_arithmetic || has_immediate || is_move || opcode == 0x8d)) return;
    const bool writes_reg = opcode == 0x8d || (!has_immediate && (opcode & 2) != 0);
    const uint8_t destination = writes_reg ? instruction.reg : instruction.operand;
    // For lea and mov, the destination becomes `source` plus `addend`.
    uint8_t source = opcode == 0x8d ? instruction.memory_base : Instruction::kNoRegister;
    if (is_move) source = writes_reg ? instruction.operand : instruction.reg;
    const int32_t addend = opcode == 0x8d ? instruction.displacement : 0;

    if (destination == kEncodedRbp && source == kEncodedRsp && sp_known_) rbp_offset_ = int64_t{offset_} + addend;
    if (destination != kEncodedRsp) return;
    if (has_immediate && instruction.operation() == 0) {
      move_sp(instruction.immediate);
    } else if (has_immediate && instruction.operation() == 5) {
      move_sp(-int64_t{instruction.immediate});
    } else if (source == kEncodedRsp) {
      move_sp(addend);
    } else if (source == kEncodedRbp) {
      set_sp_from_rbp(addend);
    } else {
      sp_known_ = false;
    }
  }

  void move_sp(int64_t distance) {
    constexpr int64_t kLargestFrame = 1 << 28;
    const int64_t moved = offset_ + distance;
    sp_known_ = sp_known_ && moved > -kLargestFrame && moved < kLargestFrame;
    if (sp_known_) offset_ = moved;
  }

  void set_sp_from_rbp(int32_t addend) {
    if (!rbp_offset_) {
      base_ = kRbp;
      popped_from_.fill(kNotPopped);
    }
    sp_known_ = true;
    offset_ = 0;
    move_sp(rbp_offset_.value_or(0) + addend);
  }

  void pop(uint8_t number) {
    // What lies below the first stack pointer is pushed on this path, so the register still holds it.
    const bool already_saved = sp_known_ && (offset_ >= 0 || base_ == kRbp);
    if (number < popped_from_.size()) popped_from_[number] = already_saved ? offset_ : kNotPopped;
    move_sp(8);
  }

  uint64_t next_ = 0;
  uint64_t target_ = 0;
  Register base_ = kRsp;
  bool sp_known_ = true;
  int32_t offset_ = 0;
  std::optional<int64_t> rbp_offset_;
  std::optional<int32_t> call_offset_;
  std::array<int32_t, 16> popped_from_;
};

// The paths that are yet to be followed. Each jump target is visited once.
class Frontier {
 public:
  void add(const Path& path) {
    if (waiting_count_ < waiting_.size()) waiting_[waiting_count_++] = path;
  }

  void add_jump(Path path) {
    const auto visited = std::span(visited_).first(visited_count_);
    if (visited.size() == visited_.size() || std::ranges::count(visited, path.target()) != 0) return;
    visited_[visited_count_++] = path.target();
    path.take_jump();
    add(path);
  }

  bool take(Path& path) {
    if (waiting_count_ == 0) return false;
    path = waiting_[--waiting_count_];
    return true;
  }

 private:
  std::array<Path, 24> waiting_;
  size_t waiting_count_ = 0;
  std::array<uint64_t, 256> visited_;
  size_t visited_count_ = 0;
};

}  // namespace

bool scan_epilogue(const Bytes& text, uint64_t address, Row& row) {
  constexpr int kLongestEpilogue = 5;
  Path path({address, true});
  Flow flow = Flow::kNext;
  for (int count = 0; count < kLongestEpilogue && flow == Flow::kNext; ++count) flow = path.step(text);
  if ((flow != Flow::kReturn && flow != Flow::kJumpToPopped) || !path.to_row(row)) return false;
  row.caller = flow == Flow::kReturn ? Arrival::kFromReturn : Arrival::kFromJump;
  return true;
}

std::optional<int64_t> scan_prologue(const Bytes& text, uint64_t start) {
  constexpr int kLongestPrologue = 40;
  Path path({start, true});
  for (int count = 0; count < kLongestPrologue; ++count) {
    const Flow flow = path.step(text);
    if (flow != Flow::kNext && flow != Flow::kPush && (flow != Flow::kBranch || path.depth_below_rbp())) break;
  }
  return path.depth_below_rbp();
}

bool scan_to_return(const Bytes& text, Site site, Row& row) {
  constexpr int kMostInstructions = 4000;
  bool found = false;
  Frontier frontier;
  Path path(site);
  for (int count = 0; count < kMostInstructions; ++count) {
    const Flow flow = path.step(text);
    if (flow == Flow::kJump || flow == Flow::kBranch) frontier.add_jump(path);
    if (flow == Flow::kReturn && (!found || path.is_aligned()) && path.to_row(row)) {
      if (path.is_aligned()) return true;
      found = true;
    }
    const bool goes_on = flow == Flow::kNext || flow == Flow::kCall || flow == Flow::kPush || flow == Flow::kBranch;
    if (!goes_on && !frontier.take(path)) break;
  }
  return found;
}

}  // namespace dwell::unwind::x86_64
