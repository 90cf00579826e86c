#pragma once

#include "record/outside/target.h"
#include "unwind/ocaml/splicer.h"

namespace dwell {

// Walks one thread of another process, with room that grows with its stack, and with any OCaml bytecode in place of
// the interpreter.
class ThreadWalker {
 public:
  struct Result {
    unwind::Stack native;  // Its `stop` is that of the whole.
    unwind::Stack shown;
  };

  ThreadWalker(TargetProcess& process, unwind::RuleCache& rules, Collector& collector)
      : process_(process), rules_(rules), collector_(collector) {}

  Result walk(const unwind::Registers& registers);
  // The unnamed location of a frame that the latest walk has shown.
  Location locate(const unwind::Frame& frame);

 private:
  unwind::Stack walk_native(const unwind::Registers& registers);
  unwind::Stack splice(const unwind::InterpreterWalk& walk);

  TargetProcess& process_;
  unwind::RuleCache& rules_;
  Collector& collector_;
  std::vector<unwind::Frame> frames_;
  std::optional<unwind::Unwinder> unwinder_;
  std::vector<uint64_t> scratch_;
  std::vector<unwind::Frame> spliced_frames_;
  std::optional<unwind::BytecodeSplicer> splicer_;
};

}  // namespace dwell
