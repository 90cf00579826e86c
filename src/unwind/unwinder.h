#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "unwind/row_step.h"

namespace dwell::unwind {

// Room for this many frames lets a million be recorded.
inline constexpr size_t kMostFrames = size_t{1} << 20;

struct Stack {
  std::span<const Frame> frames;  // Root first. They last until the next walk.
  size_t unchanged = 0;           // How many of them begin the previous stack too.
  StopReason stop = StopReason::kRoot;
};

// Walks one thread's stack, time after time. It makes no system call and allocates nothing.
//
// Deep stacks change mostly near the leaf, so it keeps the last one. When a walk arrives at a frame that was there
// before, it only confirms the slots from which the older frames were derived.
class Unwinder {
 public:
  // `storage` need not be initialised, and is touched only from its two ends.
  Unwinder(const Target& target, RuleCache& rules, std::span<Frame> storage)
      : target_(target), rules_(rules), storage_(storage) {
    target_.recent_rows = &recent_rows_;
  }
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  Stack walk(const Registers& registers);

  // Makes the next walk share nothing with the last.
  void forget() { kept_ = 0; }

 private:
  static constexpr size_t kIndexSize = 512;

  std::optional<StopReason> find_rule(Frame& frame);
  std::optional<StopReason> step(Frame& frame, std::span<const Frame> callees, const Registers* leaf, Frame& caller);
  bool is_plausible(const Frame& frame, const Frame& caller);
  bool follows_call(uint64_t pc);
  bool joins_kept(const Frame& frame);
  bool still_holds(const Frame& frame, const Frame& caller);
  size_t step_plain_frames(Frame& next, size_t first);
  size_t confirm_plain_frames(size_t callee) const;
  void add_to_index(size_t depth, uint64_t sp);
  Stack keep(size_t unchanged, std::span<Frame> fresh, StopReason stop);

  static size_t index_slot(uint64_t sp) { return (sp >> 4) % kIndexSize; }

  Target target_;
  RuleCache& rules_;
  RecentRows recent_rows_;
  // The last stack lies at the front, root first. A walk fills the back, towards the front.
  std::span<Frame> storage_;
  size_t kept_ = 0;
  std::array<uint32_t, kIndexSize> kept_by_sp_ = {};
};

}  // namespace dwell::unwind
