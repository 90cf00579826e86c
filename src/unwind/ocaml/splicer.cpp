#include "unwind/ocaml/splicer.h"

#include <algorithm>

namespace dwell::unwind {
namespace {

// GCC's builds keep the interpreter's pc and sp in the first two. Clang chooses for itself, but only those two values
// point into the code and the stack. The registers that a call preserves come first.
#if defined(__x86_64__)
constexpr auto kLikelyRegisters = std::to_array<uint8_t>({15, 14, 13, 12, 3, 6, 0, 1, 2, 4, 5, 8, 9, 10, 11});
constexpr size_t kPreservedRegisters = 6;
#else
constexpr auto kLikelyRegisters = std::to_array<uint8_t>(
    {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
constexpr size_t kPreservedRegisters = 10;
#endif

// Calls `visit` with each register of the first frame that can be recovered, until it returns true.
template <typename Visit>
void for_each_register(std::span<const Frame> frames, const Registers& leaf, const Target& target, const Visit& visit) {
  // Some callee has saved a register long before this depth, or else has left it alone.
  std::array<Frame, 32> nearest;
  const std::span callees(nearest.data(), std::min(nearest.size(), frames.size() - 1));
  std::copy_n(frames.begin() + 1, callees.size(), callees.begin());
  const bool reaches_leaf = callees.size() == frames.size() - 1;
  for (const uint8_t number :
       std::span(kLikelyRegisters).first(callees.empty() ? kLikelyRegisters.size() : kPreservedRegisters)) {
    const auto value = register_in(target, frames[0], callees, reaches_leaf ? &leaf : nullptr, number);
    if (value && visit(*value)) return;
  }
}

}  // namespace

bool InterpreterWalk::has_interpreter() const {
  return std::ranges::any_of(walked.frames, [&](const Frame& frame) { return is_interpreter(frame); });
}

std::optional<StackScan> BytecodeSplicer::begin_scan(const InterpreterWalk& walk, size_t depth,
                                                     const LoadedBytecode& program) {
  const std::span<const Frame> frames = walk.walked.frames;
  Memory& memory = walk.target.memory;
  const std::optional<SavedStack> saved =
      saved_stacks_.find({walk.runtime, memory, frames[depth].sp, frames.front().sp, walk.domain_state});
  if (!saved) return std::nullopt;
  std::optional<uint64_t> pc;
  std::optional<uint64_t> sp;
  for_each_register(frames.subspan(depth), walk.registers, walk.target, [&](uint64_t value) {
    if (!pc && value % 4 == 0 && value != program.code.address && program.code.contains(value)) pc = value;
    if (!sp && saved->bounds.holds(value)) sp = value;
    return pc && sp;
  });
  if (sp) return StackScan(memory, program, saved->bounds, *sp, pc);
  if (!saved->bounds.holds(saved->sp)) return std::nullopt;
  StackScan scan(memory, program, saved->bounds, saved->sp, pc);
  return !pc || scan.has_saved(*pc) ? std::optional(scan) : std::nullopt;
}

Stack BytecodeSplicer::keep(size_t count, bool may_share, StopReason stop) {
  const auto address_at = [&](size_t depth) { return leaf_first_[count - 1 - depth]; };
  const size_t shareable = may_share && stop == StopReason::kRoot ? std::min(kept_, count) : 0;
  size_t unchanged = 0;
  while (unchanged < shareable && root_first_[unchanged].pc == address_at(unchanged)) ++unchanged;
  for (size_t depth = unchanged; depth < count; ++depth) {
    root_first_[depth] = {.pc = address_at(depth), .arrival = Arrival::kInterrupted};
  }
  kept_ = stop == StopReason::kRoot ? count : 0;
  return {root_first_.first(count), unchanged, stop};
}

Stack BytecodeSplicer::splice(const InterpreterWalk& walk, const std::optional<LoadedBytecode>& program) {
  const Stack& walked = walk.walked;
  size_t runs_left =
      std::ranges::count_if(walked.frames, [&](const Frame& frame) { return walk.is_interpreter(frame); });
  std::optional<StackScan> scan;
  size_t count = 0;
  for (size_t depth = walked.frames.size(); depth-- > 0;) {
    if (count == leaf_first_.size()) return keep(count, false, StopReason::kTooDeep);
    const Frame& frame = walked.frames[depth];
    const size_t place = count;
    leaf_first_[place] = frame.address();
    if (!program || !walk.is_interpreter(frame)) {
      ++count;
      continue;
    }
    if (!scan) {
      const std::optional<StackScan> begun = begin_scan(walk, depth, *program);
      if (!begun) return keep(count + 1, false, StopReason::kMissingRegister);
      scan.emplace(*begun);
      // The interpreter's frame stands for a function that is not known: one that was loaded later, as by the
      // toplevel, or one that has called C before 4.10, which saves no position.
      if (!scan->has_pc() && (place == 0 || walk.runtime.caml_extern_sp)) ++count;
    }
    // The interpreter's own frame stays if it has no others to show.
    count = std::max(place + 1, count + scan->read_run(leaf_first_.subspan(count), --runs_left != 0));
  }
  // A walk that shares nothing may follow one that the recorder did not get.
  return keep(count, walked.unchanged != 0, walked.stop);
}

}  // namespace dwell::unwind
