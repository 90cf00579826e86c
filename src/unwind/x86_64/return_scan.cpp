#include "unwind/x86_64/return_scan.h"

#include <optional>
#include <utility>

#include "unwind/pattern.h"
#include "unwind/worklist.h"
#include "unwind/x86_64/effects.h"

namespace dwell::unwind::x86_64 {
namespace {

// One path through the code. The stack pointer is `offset` from the value that `base` had where the scan began.
// Unlike a FrameTrace it is small enough to keep dozens of on a signal stack.
class Path {
 public:
  Path() { popped_from_.fill(kNotPopped); }
  explicit Path(Site site) : Path() {
    if (!site.exact) call_offset_ = 0;
  }

  // Runs the instruction at `address`, and moves that on. A jump that leaves the function counts as a return.
  Effect step(const Bytes& text, uint64_t& address) {
    Effect effect = effect_of(text.from(address));
    const uint64_t start = std::exchange(address, address + effect.length);
    for (const Effect::Move& move : effect.moves()) apply(move);
    if (effect.flow == Effect::kCall) call_offset_ = sp_known_ ? std::optional(offset_) : std::nullopt;
    // A tail call through the GOT. The lazy binder's, after `push GOT(%rip)`, takes two words off the stack.
    if (effect.flow == Effect::kIndirectJump && effect.length >= 6 && matches(text, address - 6, {0xff, 0x25})) {
      if (matches(text, start - 6, {0xff, 0x35})) move_sp(16);
      effect.flow = Effect::kReturn;
    }
    return effect;
  }

  // For a path that has reached `jmp *%r11`: puts r11 back on the stack, if it has just been popped.
  bool unpop_r11() {
    if (popped_from_[kR11] != offset_ - 8) return false;
    move_sp(-8);
    return true;
  }

  bool has_pushed() const { return has_pushed_; }
  std::optional<int64_t> depth_below_rbp() const {
    return rbp_offset_ ? std::optional(*rbp_offset_ - offset_) : std::nullopt;
  }

  // A path that ran off a call that never returns, into the next function, breaks the stack's alignment.
  bool is_aligned() const { return base_ != kRsp || !call_offset_ || (offset_ + 8 - *call_offset_) % 16 == 0; }

  // For a path that has reached a return.
  bool to_row(Row& row) const {
    if (!sp_known_ || offset_ < 0) return false;
    row = {.cfa = {.base = base_, .offset = offset_ + 8}};
    row.registers[kRip] = {RegisterRule::kAtOffset, -8};
    for (size_t number = 0; number < popped_from_.size(); ++number) {
      if (popped_from_[number] == kNotPopped || number == kRsp) continue;
      row.registers[number] = {RegisterRule::kAtOffset, popped_from_[number] - row.cfa.offset};
    }
    return true;
  }

 private:
  static constexpr int32_t kNotPopped = INT32_MIN;

  void apply(const Effect::Move& move) {
    if (move.kind == Effect::Move::kStore) return;
    if (move.kind == Effect::Move::kLoad) {
      // What lies below the first stack pointer is pushed on this path, so the register still holds it.
      const bool already_saved = sp_known_ && (offset_ >= 0 || base_ == kRbp);
      popped_from_[move.reg] = already_saved ? offset_ : kNotPopped;
    } else if (move.kind == Effect::Move::kSpoil) {
      sp_known_ = false;
    } else if (move.reg == kRbp) {
      if (sp_known_) rbp_offset_ = int64_t{offset_} + move.offset;
    } else if (move.base == kRbp) {
      set_sp_from_rbp(move.offset);
    } else {
      has_pushed_ |= move.offset < 0;
      move_sp(move.offset);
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

  Register base_ = kRsp;
  bool sp_known_ = true;
  bool has_pushed_ = false;
  int32_t offset_ = 0;
  std::optional<int64_t> rbp_offset_;
  std::optional<int32_t> call_offset_;
  std::array<int32_t, 16> popped_from_;
};

}  // namespace

bool scan_epilogue(const Bytes& text, uint64_t address, Row& row) {
  constexpr int kLongestEpilogue = 5;
  Path path;
  Effect::Flow flow = Effect::kNext;
  for (int count = 0; count < kLongestEpilogue && flow == Effect::kNext && !path.has_pushed(); ++count) {
    flow = path.step(text, address).flow;
  }
  const bool jumps_to_popped =
      flow == Effect::kIndirectJump && matches(text, address - 3, {0x41, 0xff, 0xe3}) && path.unpop_r11();
  if ((flow != Effect::kReturn && !jumps_to_popped) || !path.to_row(row)) return false;
  row.caller = jumps_to_popped ? Arrival::kFromJump : Arrival::kFromReturn;
  return true;
}

std::optional<int64_t> scan_prologue(const Bytes& text, uint64_t start) {
  constexpr int kLongestPrologue = 40;
  Path path;
  for (int count = 0; count < kLongestPrologue; ++count) {
    const Effect::Flow flow = path.step(text, start).flow;
    if (flow != Effect::kNext && (flow != Effect::kBranch || path.depth_below_rbp())) break;
  }
  return path.depth_below_rbp();
}

bool scan_to_return(const Bytes& text, Site site, Row& row) {
  constexpr int kMostInstructions = 4000;
  bool found = false;
  Worklist<Path, 24, 256> paths;
  Path path(site);
  uint64_t address = site.pc();
  for (int count = 0; count < kMostInstructions; ++count) {
    const Effect effect = path.step(text, address);
    if (effect.has_target()) paths.add(effect.target, path);
    if (effect.flow == Effect::kReturn && (!found || path.is_aligned()) && path.to_row(row)) {
      if (path.is_aligned()) return true;
      found = true;
    }
    if (!effect.goes_on() && !paths.take(address, path)) break;
  }
  return found;
}

}  // namespace dwell::unwind::x86_64
