#include "record/outside/thread_walker.h"

#include <algorithm>

namespace dwell {
namespace {

// Most threads are shallow, and there may be thousands. False if there is room enough, or all that is allowed.
bool grow_for(const unwind::Stack& stack, std::vector<unwind::Frame>& frames) {
  const bool is_full = stack.stop == StopReason::kTooDeep && frames.size() < unwind::kMostFrames;
  if (!frames.empty() && !is_full) return false;
  frames.resize(std::max<size_t>(256, frames.size() * 4));
  return true;
}

}  // namespace

unwind::Stack ThreadWalker::walk_native(const unwind::Registers& registers) {
  unwind::Stack stack = unwinder_ ? unwinder_->walk(registers) : unwind::Stack();
  while (grow_for(stack, frames_)) stack = unwinder_.emplace(process_.unwind_target(), rules_, frames_).walk(registers);
  return stack;
}

unwind::Stack ThreadWalker::splice(const unwind::InterpreterWalk& walk) {
  std::optional<unwind::LoadedBytecode> program;
  if (walk.has_interpreter()) {
    program = process_.bytecode.current(walk.runtime, walk.target.memory, [&] { return process_.paths(); }, collector_);
  }
  unwind::Stack stack = splicer_ ? splicer_->splice(walk, program) : unwind::Stack();
  while (grow_for(stack, spliced_frames_)) {
    scratch_.resize(spliced_frames_.size());
    stack = splicer_.emplace(scratch_, spliced_frames_).splice(walk, program);
  }
  return stack;
}

ThreadWalker::Result ThreadWalker::walk(const unwind::Registers& registers) {
  unwind::Stack native = walk_native(registers);
  if (const std::optional<unwind::OCamlSymbols> runtime = process_.bytecode_runtime()) {
    const unwind::Stack shown = splice({native, registers, process_.unwind_target(), *runtime});
    native.stop = shown.stop;
    return {native, shown};
  }
  if (splicer_) {
    // The process has become another program.
    splicer_.reset();
    spliced_frames_.clear();
    process_.bytecode.forget();
    native.unchanged = 0;
  }
  return {native, native};
}

Location ThreadWalker::locate(const unwind::Frame& frame) {
  const std::optional<Location> in_bytecode = process_.bytecode.locate(frame.address());
  return in_bytecode ? *in_bytecode : process_.locate(frame.address(), collector_);
}

}  // namespace dwell
