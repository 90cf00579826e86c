#include "unwind/frame_scan.h"

#include <algorithm>

#include "unwind/frame_trace.h"
#include "unwind/worklist.h"
#include "unwind/x86_64/effects.h"

namespace dwell::unwind {
namespace {

constexpr int kMostScanned = 4000;

class FrameScan {
 public:
  FrameScan(const Architecture& architecture, const PartlyKnownFunction& function)
      : architecture_(architecture), function_(function) {}

  bool run(Site site, Row& row) const {
    uint64_t address = site.pc();
    FrameTrace trace = first_trace(site);
    Worklist<FrameTrace> paths;
    // Where a path ended without telling anything, in case they all do.
    std::pair<uint64_t, FrameTrace> dead_end;
    for (int count = 0; count < kMostScanned; ++count) {
      const Effect effect = effect_at(architecture_, function_.text, address);
      if (tells_row(effect, address, trace, row)) return true;
      if (effect.has_target() && holds(effect.target)) paths.add(effect.target, trace);
      const bool is_dead_end = !effect.goes_on() && effect.flow != Effect::kReturn;
      if (is_dead_end && (dead_end.first == 0 || effect.flow == Effect::kIndirectJump)) dead_end = {address, trace};
      trace.apply(effect);
      address += effect.length;
      if ((!effect.goes_on() || !holds(address)) && !paths.take(address, trace)) break;
    }
    Row at_end;
    return dead_end.first != 0 && likely_row(dead_end.first, at_end) && dead_end.second.row_at_start(at_end, row);
  }

 private:
  bool holds(uint64_t address) const {
    return function_.instructions.size == 0 || function_.instructions.contains(address);
  }

  bool grows_stack(const Effect& effect) const {
    return std::ranges::any_of(effect.moves(), [&](const Effect::Move& move) {
      return move.reg == architecture_.sp && (move.kind != Effect::Move::kCopy || move.offset < 0);
    });
  }

  FrameTrace first_trace(Site site) const {
    Effect known;
    if (architecture_.cpu == Cpu::kArm64) {
      if (!site.exact) known.add(Effect::Move::kSpoil, arm64::kLr);
    } else if (const int pushes = x86_64::pushes_since_frame_pointer(function_.text, site.pc()); pushes >= 0) {
      // This ties the pushes that remain to the slots that the tables give.
      known.add(Effect::Move::kCopy, architecture_.fp, architecture_.sp, 8 * pushes);
    }
    FrameTrace trace(architecture_);
    trace.apply(known);
    return trace;
  }

  bool tells_row(const Effect& effect, uint64_t address, const FrameTrace& trace, Row& row) const {
    if (effect.flow == Effect::kReturn) return trace.row_at_start(entry_row(architecture_), row);
    if (effect.has_target() && !holds(effect.target)) {
      return follow_out(effect.target, trace).row_at_start(entry_row(architecture_), row);
    }
    if (effect.flow != Effect::kCall) return false;
    Row body;
    return function_.body_row({address + effect.length - 1, false}, body) && trace.row_at_start(body, row);
  }

  // A jump out of the function is a tail call, or leads to an epilogue that several functions share.
  FrameTrace follow_out(uint64_t address, FrameTrace trace) const {
    constexpr int kLongestEpilogue = 16;
    for (int count = 0; count < kLongestEpilogue; ++count) {
      const Effect effect = effect_at(architecture_, function_.text, address);
      if (effect.flow != Effect::kNext || grows_stack(effect)) break;
      trace.apply(effect);
      address += effect.length;
    }
    return trace;
  }

  // An indirect jump may be a tail call or a switch. What comes before it tells which, as it does for a trap.
  bool likely_row(uint64_t address, Row& row) const {
    if (function_.instructions.size == 0 || precedes_prologue(address)) {
      row = entry_row(architecture_);
      return true;
    }
    if (!function_.body_row({address, true}, row)) return false;
    if (follows_epilogue(address, row)) row = entry_row(architecture_);
    return true;
  }

  bool precedes_prologue(uint64_t goal) const {
    Worklist<bool> paths;
    bool unused = false;
    uint64_t address = function_.instructions.address;
    for (int count = 0; count < kMostScanned && address != goal; ++count) {
      const Effect effect = effect_at(architecture_, function_.instructions, address);
      if (effect.has_target()) paths.add(effect.target, unused);
      address += effect.length;
      if ((!effect.goes_on() || grows_stack(effect)) && !paths.take(address, unused)) return false;
    }
    return address == goal;
  }

  bool follows_epilogue(uint64_t goal, const Row& body) const {
    FrameTrace trace(architecture_);
    bool has_grown = false;
    for (uint64_t address = function_.instructions.address; address < goal;) {
      const Effect effect = effect_at(architecture_, function_.instructions, address);
      trace.apply(effect);
      has_grown |= grows_stack(effect);
      if (!effect.goes_on() || effect.flow == Effect::kCall || grows_stack(effect)) trace = FrameTrace(architecture_);
      address += effect.length;
    }
    return !has_grown || trace.has_left(body);
  }

  const Architecture& architecture_;
  const PartlyKnownFunction& function_;
};

}  // namespace

bool scan_frame(const Architecture& architecture, const PartlyKnownFunction& function, Site site, Row& row) {
  return FrameScan(architecture, function).run(site, row);
}

}  // namespace dwell::unwind
