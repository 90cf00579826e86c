#include "unwind/ocaml/stack_scan.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "unwind/ocaml/runtime.h"

namespace dwell::unwind {
namespace {

constexpr uint64_t kStackWord = 8;
constexpr uint64_t kCodeWord = 4;
// A return address, an environment and a count of extra arguments.
constexpr uint64_t kCallFrameSize = 3 * kStackWord;

}  // namespace

uint64_t StackScan::word_at(uint64_t address) {
  uint64_t word = 0;
  return memory_.read(address, word) ? word : 0;
}

int32_t StackScan::code_word_at(uint64_t address) const {
  int32_t word = 0;
  std::memcpy(&word, program_.code.at(address), sizeof word);
  return word;
}

std::optional<uint64_t> StackScan::saved_slot(uint64_t pc) {
  for (uint64_t slot = sp_; slot < std::min(stack_.high, sp_ + 4 * kStackWord); slot += kStackWord) {
    if (const uint64_t word = word_at(slot); is_position(word) && word - pc <= kCodeWord) return slot;
  }
  return std::nullopt;
}

// A link to the next handler follows it: an offset, or before 4.12 a pointer.
bool StackScan::is_handler(uint64_t slot) {
  const uint64_t link = word_at(slot + kStackWord);
  return is_ocaml_int(link) || stack_.holds(link);
}

// A callback's frame has no environment, and returns to STOP or to POP 1; STOP.
bool StackScan::is_callback(uint64_t slot) {
  const uint64_t target = word_at(slot);
  if (target % kCodeWord != 0 || word_at(slot + kStackWord) != ocaml_int(0) ||
      word_at(slot + 2 * kStackWord) != ocaml_int(0)) {
    return false;
  }
  const uint64_t stop = static_cast<uint32_t>(program_.stop);
  return (word_at(target) & UINT32_MAX) == stop || word_at(target + kCodeWord) == (stop << 32 | 1);
}

// A call with many arguments pushes its return address before it computes them. The function is then between that
// instruction, whose operand leads to the address, and the address itself.
bool StackScan::awaits_arguments(uint64_t return_address) const {
  constexpr uint64_t kLongestArguments = 256 * kCodeWord;
  if (last_position_ + 1 >= return_address || return_address - last_position_ > kLongestArguments) return false;
  const uint64_t earliest = std::max(program_.code.address, return_address - kLongestArguments);
  for (uint64_t operand = last_position_ & -kCodeWord; operand > earliest; operand -= kCodeWord) {
    const bool is_push = code_word_at(operand - kCodeWord) == program_.push_return_address;
    if (is_push && operand + code_word_at(operand) * kCodeWord == return_address) return true;
  }
  return false;
}

bool StackScan::enter_parent() {
  constexpr int kMostFibers = 1 << 16;
  constexpr uint64_t kLargestStack = uint64_t{1} << 32;
  if (!program_.has_fibers || ++fibers_entered_ > kMostFibers) return false;
  const uint64_t parent = word_at(stack_.high + offsetof(OCamlFiber::Handler, parent));
  if (parent == 0) return false;
  const InterpreterStack stack = {parent, word_at(parent + offsetof(OCamlFiber, handler))};
  const uint64_t sp = word_at(parent + offsetof(OCamlFiber, sp));
  if (!stack.holds(sp) || stack.high - sp > kLargestStack) return false;
  stack_ = stack;
  sp_ = sp;
  return true;
}

std::optional<uint64_t> StackScan::next(bool stops_at_callback) {
  if (const std::optional<uint64_t> pc = std::exchange(pc_, std::nullopt)) {
    const std::optional<uint64_t> slot = saved_slot(*pc);
    if (!slot) return last_position_ = *pc;
    sp_ = *slot;
  }
  while (sp_ < stack_.high || enter_parent()) {
    const uint64_t slot = std::exchange(sp_, sp_ + kStackWord);
    uint64_t word = 0;
    if (!memory_.read(slot, word)) break;
    if (!is_position(word)) {
      if (!stops_at_callback || !is_callback(slot)) continue;
      sp_ = slot + kCallFrameSize;
      last_position_ = 0;
      return std::nullopt;
    }
    // The position saved for a call to C has no frame around it.
    if (last_position_ == 0 || !(is_handler(slot) || awaits_arguments(word))) return last_position_ = word - 1;
  }
  return std::nullopt;
}

size_t StackScan::read_run(std::span<uint64_t> positions, bool stops_at_callback) {
  size_t count = 0;
  for (; count < positions.size(); ++count) {
    const std::optional<uint64_t> position = next(stops_at_callback);
    if (!position) break;
    positions[count] = *position;
  }
  return count;
}

}  // namespace dwell::unwind
