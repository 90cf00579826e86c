#include "unwind/unwinder.h"

#include <algorithm>

#include "unwind/identity.h"

namespace dwell::unwind {
namespace {

// The stack pointer falls where a walk crosses to another stack, and where bad tables lead it in a circle.
// This is Brent's method, applied to those falls.
class CycleDetector {
 public:
  bool repeats(const Frame& frame) {
    if (frame.pc == pc_ && frame.sp == sp_) return true;
    if (std::has_single_bit(++count_)) {
      pc_ = frame.pc;
      sp_ = frame.sp;
    }
    return false;
  }

 private:
  uint64_t pc_ = 0;
  uint64_t sp_ = 0;
  uint64_t count_ = 0;
};

}  // namespace

bool Unwinder::follows_call(uint64_t pc) {
  uint64_t preceding = 0;
  const Code* code = target_.code.find(pc - 1);
  if (code != nullptr && code->text.contains(pc - sizeof preceding, sizeof preceding)) {
    std::memcpy(&preceding, code->text.at(pc - sizeof preceding), sizeof preceding);
  } else if (!target_.memory.read(pc - sizeof preceding, preceding)) {
    return false;
  }
  return ends_with_call(target_.architecture, preceding);
}

// Fails only for a pc that is no code at all.
inline std::optional<StopReason> Unwinder::find_rule(Frame& frame) {
  const Site site = frame.site();
  frame.identity = 0;
  if (rules_.find(site.address, frame.rule)) [[likely]]
    return std::nullopt;

  const Code* code = target_.code.find(site.address);
  if (code == nullptr && frame.arrival != Arrival::kInterrupted && !follows_call(frame.pc)) {
    return StopReason::kUnknownCode;
  }
  frame.identity = code != nullptr ? code->identity : kNoIdentity;
  const uint64_t key = site.address ^ uint64_t { frame.identity } << 32;
  if (code != nullptr && frame.identity != 0 && rules_.find(key, frame.rule)) return std::nullopt;
  Row row;
  frame.rule = find_row(target_.architecture, code, site, row) ? compact(target_.architecture, row) : Rule{};
  if (code != nullptr) rules_.store(key, frame.rule);
  return std::nullopt;
}

// A guess must lead up the stack, to a place that could have been returned to.
bool Unwinder::is_plausible(const Frame& frame, const Frame& caller) {
  if (caller.sp < frame.sp || caller.sp % 8 != 0) return false;
  if (follows_call(caller.pc)) return true;
  const Code* code = target_.code.find(caller.pc);
  if (code == nullptr) return false;
  Row row;
  return code->keeps_frame_pointers ||
         (find_row(target_.architecture, code, caller.site(), row) && row.caller == Arrival::kInterrupted);
}

inline std::optional<StopReason> Unwinder::step(Frame& frame, std::span<const Frame> callees, const Registers* leaf,
                                                Frame& caller) {
  const Rule rule = frame.rule;
  std::optional<StopReason> stop;
  frame.needs_fp = rule.kind == Rule::kFromFp;
  if (rule.kind <= Rule::kFromFp) [[likely]] {
    if (rule.kind == Rule::kFromFp && frame.fp == kUnknownFp) return StopReason::kMissingRegister;
    caller.sp = (rule.kind == Rule::kFromSp ? frame.sp : frame.fp) + 8 * rule.cfa_words;
    caller.fp = frame.fp;
    caller.arrival = rule.caller;
    if (!target_.memory.read(caller.sp - 8 * rule.return_slot, caller.pc) ||
        (rule.fp_slot != 0 && !target_.memory.read(caller.sp - 8 * rule.fp_slot, caller.fp))) {
      stop = StopReason::kUnreadableStack;
    }
    caller.pc &= target_.architecture.address_mask;
  } else if (rule.kind == Rule::kRoot) {
    return StopReason::kRoot;
  } else {
    const RowStep outcome = step_by_row(target_, frame, callees, leaf, caller);
    stop = outcome.stop;
    frame.needs_fp = outcome.used_fp;
  }
  if (!rule.guessed || (!stop && is_plausible(frame, caller))) [[likely]]
    return stop;

  const Code* code = target_.code.find(frame.site().address);
  if (code == nullptr) return StopReason::kUnknownCode;
  return code->keeps_frame_pointers && frame.fp == 0 ? StopReason::kRoot : StopReason::kNoUnwindInfo;
}

// Whether stepping from a kept frame would still give its kept caller.
inline bool Unwinder::still_holds(const Frame& frame, const Frame& caller) {
  if (frame.identity != 0) [[unlikely]] {
    const Code* code = target_.code.find(frame.site().address);
    if (code == nullptr || code->identity != frame.identity) return false;
  }
  const Rule rule = frame.rule;
  if (rule.kind > Rule::kFromFp) [[unlikely]] {
    Frame again = {};
    return !step_by_row(target_, frame, {}, nullptr, again).stop && again.pc == caller.pc && again.sp == caller.sp &&
           (again.fp == caller.fp || !caller.needs_fp);
  }
  uint64_t word = 0;
  if (!target_.memory.read(caller.sp - 8 * rule.return_slot, word)) return false;
  if ((word & target_.architecture.address_mask) != caller.pc) return false;
  if (!caller.needs_fp || rule.fp_slot == 0) return true;
  return target_.memory.read(caller.sp - 8 * rule.fp_slot, word) && word == caller.fp;
}

// still_holds() for a run of the commonest frames, with everything in registers. Returns the first that it cannot vouch
// for.
inline size_t Unwinder::confirm_plain_frames(size_t callee) const {
  const Window window = target_.memory.window();
  const uint64_t mask = target_.architecture.address_mask;
  const Frame* const root = storage_.data();
  const Frame* frame = root + callee;
  for (uint64_t word = 0; frame != root && frame->is_plain; --frame) {
    if (!window.read(frame[-1].sp - 8 * frame->rule.return_slot, word) || (word & mask) != frame[-1].pc) break;
  }
  return frame - root;
}

// On success, `kept_` counts the frames up to and with this one. A failure discards the frames that it disproves, so
// that no slot is confirmed twice.
inline bool Unwinder::joins_kept(const Frame& frame) {
  const size_t index = kept_by_sp_[index_slot(frame.sp)];
  if (index >= kept_) return false;
  const Frame* const frames = storage_.data();
  const Frame& old = frames[index];
  if (old.sp != frame.sp || old.pc != frame.pc || old.arrival != frame.arrival) return false;
  if (old.needs_fp && old.fp != frame.fp) return false;
  for (size_t callee = index; (callee = confirm_plain_frames(callee)) > 0; --callee) {
    if (!still_holds(frames[callee], frames[callee - 1])) {
      kept_ = callee;
      return false;
    }
  }
  kept_ = index + 1;
  return true;
}

// Deeper frames take the slots of older ones, but spare some, so that a walk after a long return still finds one.
inline void Unwinder::add_to_index(size_t depth, uint64_t sp) {
  constexpr size_t kSparedEvery = 256;
  const size_t slot = index_slot(sp);
  const size_t old = kept_by_sp_[slot];
  const bool is_spared = old % kSparedEvery == kSparedEvery - 1 && old < depth && index_slot(storage_[old].sp) == slot;
  if (!is_spared || depth % kSparedEvery == kSparedEvery - 1) kept_by_sp_[slot] = depth;
}

Stack Unwinder::keep(size_t unchanged, std::span<Frame> fresh, StopReason stop) {
  size_t count = unchanged;
  Frame* const frames = storage_.data();
  bool caller_needs_fp = count > 0 && frames[count - 1].needs_fp;
  // A frame that has jumped to its caller is no longer on the stack.
  if (!fresh.empty() && (fresh.size() > 1 || count > 0)) {
    const Frame& leaf_caller = fresh.size() > 1 ? fresh[fresh.size() - 2] : frames[count - 1];
    if (leaf_caller.arrival == Arrival::kFromJump) fresh = fresh.first(fresh.size() - 1);
  }
  for (const Frame& found : fresh) {
    Frame& frame = frames[count] = found;
    const bool saves_needed_fp = found.rule.fp_slot != 0 && caller_needs_fp;
    frame.is_plain = found.identity == 0 && found.rule.kind <= Rule::kFromFp && !saves_needed_fp;
    caller_needs_fp = frame.needs_fp = found.needs_fp || (found.rule.fp_slot == 0 && caller_needs_fp);
    add_to_index(count++, found.sp);
  }
  kept_ = stop == StopReason::kRoot ? count : 0;
  return {storage_.first(count), unchanged, stop};
}

// What walk() does, for a run of the commonest frames, with everything in registers. It stops before any frame that may
// join the kept stack or needs more thought, and returns the new `first`.
inline size_t Unwinder::step_plain_frames(Frame& next, size_t first) {
  if (next.arrival != Arrival::kFromCall || next.fp == kUnknownFp) return first;
  const Window window = target_.memory.window();
  const uint64_t mask = target_.architecture.address_mask;
  const RuleCache& rules = rules_;
  const size_t kept = kept_;
  Frame* const frames = storage_.data();
  uint64_t pc = next.pc;
  uint64_t sp = next.sp;
  uint64_t fp = next.fp;
  for (RuleWord rule; first > kept && rules.find(pc - 1, rule) && rule.is_plain();) {
    if (const size_t index = kept_by_sp_[index_slot(sp)];
        index < kept && frames[index].sp == sp && frames[index].pc == pc)
      break;
    const uint64_t caller_sp = (rule.is_from_fp() ? fp : sp) + 8 * rule.cfa_words();
    uint64_t caller_pc = 0;
    uint64_t caller_fp = fp;
    if (caller_sp <= sp || !window.read(caller_sp - 8 * rule.return_slot(), caller_pc)) break;
    if (rule.fp_slot() != 0 && !window.read(caller_sp - 8 * rule.fp_slot(), caller_fp)) break;
    // Field by field: a whole Frame would be put together on the stack, and stall on being read back.
    Frame& frame = frames[--first];
    frame.pc = pc;
    frame.sp = sp;
    frame.fp = fp;
    frame.rule = std::bit_cast<Rule>(rule);
    frame.identity = 0;
    frame.arrival = Arrival::kFromCall;
    frame.needs_fp = rule.is_from_fp();
    pc = caller_pc & mask;
    sp = caller_sp;
    fp = caller_fp;
  }
  next.pc = pc;
  next.sp = sp;
  next.fp = fp;
  return first;
}

Stack Unwinder::walk(const Registers& registers) {
  target_.memory.forget_window();
  Frame frame = {
      .pc = registers.pc & target_.architecture.address_mask, .fp = kUnknownFp, .arrival = Arrival::kInterrupted};
  registers.get(target_.architecture.sp, frame.sp);
  registers.get(target_.architecture.fp, frame.fp);

  CycleDetector cycle;
  for (size_t first = storage_.size();;) {
    first = step_plain_frames(frame, first);
    if (joins_kept(frame)) return keep(kept_, storage_.subspan(first), StopReason::kRoot);
    if (first == 0) return keep(0, storage_, StopReason::kTooDeep);
    if (const auto stop = find_rule(frame)) return keep(0, storage_.subspan(first), *stop);

    storage_[--first] = frame;
    kept_ = std::min(kept_, first);
    Frame& callee = storage_[first];
    std::optional<StopReason> stop = step(callee, storage_.subspan(first + 1), &registers, frame);
    if (!stop && frame.sp <= callee.sp && cycle.repeats(frame)) stop = StopReason::kBadUnwindInfo;
    if (stop) return keep(0, storage_.subspan(first), *stop);
  }
}

}  // namespace dwell::unwind
