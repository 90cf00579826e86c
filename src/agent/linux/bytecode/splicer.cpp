#include "agent/linux/bytecode/splicer.h"

#include <sys/mman.h>

#include <algorithm>

#include "agent/linux/bytecode/program.h"
#include "agent/linux/kernel.h"
#include "agent/linux/ocaml_runtime.h"

namespace dwell::agent {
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

// What the runtime records of the running thread's stack. `sp` is as of the last call to C or the collector.
struct SavedStack {
  InterpreterStack bounds;
  uint64_t sp = 0;
};

SavedStack saved_stack(unwind::Memory& memory) {
  const OCamlRuntime& runtime = ocaml_runtime();
  SavedStack saved;
  if (runtime.has_domains()) {
    // The fiber may just have been freed.
    const auto fiber = saved.bounds.low = reinterpret_cast<uint64_t>(runtime.current_fiber());
    memory.read(fiber + offsetof(OCamlFiber, handler), saved.bounds.high);
    memory.read(fiber + offsetof(OCamlFiber, sp), saved.sp);
  } else if (const uint64_t* state = runtime.domain_state()) {
    // stack_low, stack_high, stack_threshold and extern_sp.
    const uint64_t* fields = state + (runtime.is_412_to_414() ? 17 : 16);
    saved = {{fields[0], fields[1]}, fields[3]};
  } else if (runtime.caml_stack_low && runtime.caml_stack_high && runtime.caml_extern_sp) {
    saved = {{runtime.caml_stack_low.as<uint64_t>(), runtime.caml_stack_high.as<uint64_t>()},
             runtime.caml_extern_sp.as<uint64_t>()};
  }
  return saved;
}

// Calls `visit` with each register of the first frame that can be recovered, until it returns true.
template <typename Visit>
void for_each_register(std::span<const unwind::Frame> frames, const unwind::Registers& leaf,
                       const unwind::Target& target, const Visit& visit) {
  // Some callee has saved a register long before this depth, or else has left it alone.
  std::array<unwind::Frame, 32> nearest;
  const std::span callees(nearest.data(), std::min(nearest.size(), frames.size() - 1));
  std::copy_n(frames.begin() + 1, callees.size(), callees.begin());
  const bool reaches_leaf = callees.size() == frames.size() - 1;
  for (const uint8_t number :
       std::span(kLikelyRegisters).first(callees.empty() ? kLikelyRegisters.size() : kPreservedRegisters)) {
    const auto value = unwind::register_in(target, frames[0], callees, reaches_leaf ? &leaf : nullptr, number);
    if (value && visit(*value)) return;
  }
}

}  // namespace

// It takes only address space until a stack is that deep.
struct BytecodeSplicer::Storage {
  static constexpr size_t kMostFrames = unwind::kMostFrames;
  std::array<uint64_t, kMostFrames> leaf_first;
  std::array<unwind::Frame, kMostFrames> root_first;
};

std::optional<StackScan> BytecodeSplicer::begin_scan(const LoadedBytecode& program,
                                                     std::span<const unwind::Frame> from_interpreter,
                                                     const unwind::Registers& registers, const unwind::Target& target) {
  const unwind::Bytes code = program.code;
  const SavedStack saved = saved_stack(target.memory);
  std::optional<uint64_t> pc;
  std::optional<uint64_t> sp;
  for_each_register(from_interpreter, registers, target, [&](uint64_t value) {
    if (!pc && value % 4 == 0 && value != code.address && code.contains(value)) pc = value;
    if (!sp && saved.bounds.holds(value)) last_stack_ = saved.bounds;
    if (!sp && last_stack_.holds(value)) sp = value;
    return pc && sp;
  });
  if (sp) return StackScan(target.memory, program, last_stack_, *sp, pc);
  if (!saved.bounds.holds(saved.sp)) return std::nullopt;
  StackScan scan(target.memory, program, saved.bounds, saved.sp, pc);
  return !pc || scan.has_saved(*pc) ? std::optional(scan) : std::nullopt;
}

unwind::Stack BytecodeSplicer::keep(size_t count, bool may_share, StopReason stop) {
  const auto address_at = [&](size_t depth) { return storage_->leaf_first[count - 1 - depth]; };
  const size_t shareable = may_share && stop == StopReason::kRoot ? std::min(kept_, count) : 0;
  size_t unchanged = 0;
  while (unchanged < shareable && storage_->root_first[unchanged].pc == address_at(unchanged)) ++unchanged;
  for (size_t depth = unchanged; depth < count; ++depth) {
    storage_->root_first[depth] = {.pc = address_at(depth), .arrival = unwind::Arrival::kInterrupted};
  }
  kept_ = stop == StopReason::kRoot ? count : 0;
  return {std::span(storage_->root_first).first(count), unchanged, stop};
}

unwind::Stack BytecodeSplicer::splice(const unwind::Stack& walked, const unwind::Registers& registers,
                                      const unwind::Target& target) {
  const unwind::Bytes interpreter = interpreter_code();
  if (interpreter.size == 0) return walked;
  if (storage_ == nullptr) {
    const long address = kernel(SYS_mmap, nullptr, sizeof(Storage), PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address < 0) return walked;
    kernel(SYS_madvise, address, sizeof(Storage), MADV_NOHUGEPAGE);
    storage_ = reinterpret_cast<Storage*>(address);
  }

  const auto is_interpreter = [&](const unwind::Frame& frame) { return interpreter.contains(frame.address()); };
  size_t runs_left = std::ranges::count_if(walked.frames, is_interpreter);
  const std::optional<LoadedBytecode> program = runs_left != 0 ? announced_bytecode() : std::nullopt;
  std::optional<StackScan> scan;
  size_t count = 0;
  for (size_t index = walked.frames.size(); index-- > 0;) {
    if (count == Storage::kMostFrames) return keep(count, false, StopReason::kTooDeep);
    const unwind::Frame& frame = walked.frames[index];
    storage_->leaf_first[count] = frame.address();
    if (!program || !is_interpreter(frame)) {
      ++count;
      continue;
    }
    if (!scan) {
      const std::optional<StackScan> begun = begin_scan(*program, walked.frames.subspan(index), registers, target);
      if (!begun) return keep(count + 1, false, StopReason::kMissingRegister);
      scan.emplace(*begun);
    }
    // The interpreter's own frame stays if it has no others to show.
    count += std::max<size_t>(1, scan->read_run(std::span(storage_->leaf_first).subspan(count), --runs_left != 0));
  }
  // A walk that shares nothing may follow one that the recorder did not get.
  return keep(count, walked.unchanged != 0, walked.stop);
}

}  // namespace dwell::agent
