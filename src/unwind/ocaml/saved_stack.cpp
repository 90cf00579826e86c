#include "unwind/ocaml/saved_stack.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

// The layouts are those of runtime/caml/domain_state.tbl and otherlibs/systhreads/st_stubs.c.

namespace dwell::unwind {
namespace {

// More than the interpreter's C frame.
constexpr uint64_t kInterpreterFrameRoom = 2048;

struct RuntimeRecord {
  SavedStack stack;
  uint64_t jump_buffer = 0;
};

class RecordReader {
 public:
  explicit RecordReader(const InterpretingThread& thread) : thread_(thread), runtime_(thread.runtime) {}

  bool is_own(const RuntimeRecord& record) const {
    const uint64_t top = std::max(thread_.root_sp, thread_.interpreter_sp + kInterpreterFrameRoom);
    return thread_.interpreter_sp <= record.jump_buffer && record.jump_buffer < top;
  }

  RuntimeRecord global_record() const {
    if (runtime_.Caml_state)
      return before_fibers(word(runtime_.Caml_state.address), runtime_.is_412_to_414() ? 17 : 16);
    const InterpreterStack bounds = {word(runtime_.caml_stack_low.address), word(runtime_.caml_stack_high.address)};
    return {{bounds, word(runtime_.caml_extern_sp.address)}, word(runtime_.caml_external_raise.address)};
  }

  // Empty unless `state` looks like one.
  RuntimeRecord domain_record(uint64_t state) const {
    if (!may_be_pointer(state)) return {};
    const auto first = words<6>(state);
    if (!may_be_pointer(first[2]) || first[2] >= first[3]) return {};
    const uint64_t jump_buffer = jump_buffer_among(words<16>(state + 8 * 55));
    const SavedStack stack = fiber_stack(fiber_in(first));
    return stack.bounds.holds(stack.sp) ? RuntimeRecord{stack, jump_buffer} : RuntimeRecord{};
  }

  // It is thread-local, but the interpreter keeps a copy. Failing the thread's own record, this gives another's.
  uint64_t search_domain_state() const {
    uint64_t found = 0;
    for (const uint64_t candidate : words<kInterpreterFrameRoom / 8>(thread_.interpreter_sp)) {
      const RuntimeRecord record = domain_record(candidate);
      if (is_own(record)) return candidate;
      if (found == 0 && record.stack.sp != 0) found = candidate;
    }
    return found;
  }

  RuntimeRecord ring_record(uint64_t entry) const {
    if (!runtime_.has_domains()) return before_fibers(entry, 3);
    return {fiber_stack(word(entry + 8 * 4)), jump_buffer_among(words<6>(entry + 8 * 15))};
  }

  // No symbol leads to the ring. But a thread's entry was the argument of its start, which the C library keeps just
  // above its stack. 0 if nothing from `address` up leads to this thread's entry.
  uint64_t search_ring_entry(uint64_t address) const {
    constexpr uint64_t kFarthest = 1 << 16;
    for (uint64_t slot = address, candidate = 0; slot < address + kFarthest && thread_.memory.read(slot, candidate);
         slot += 8) {
      if (const uint64_t entry = own_entry_in_ring(candidate)) return entry;
    }
    return 0;
  }

 private:
  static bool may_be_pointer(uint64_t word) { return word % 8 == 0 && word >> 16 != 0 && word >> 48 == 0; }

  // In OCaml 5 its place varies with the release. Those before it are small numbers.
  uint64_t jump_buffer_among(std::span<const uint64_t> fields) const {
    auto found = std::ranges::find_if(fields, [&](uint64_t field) { return is_own({.jump_buffer = field}); });
    if (found == fields.end()) found = std::ranges::find_if(fields, may_be_pointer);
    return found != fields.end() ? *found : 0;
  }

  uint64_t word(uint64_t address) const {
    uint64_t value = 0;
    return may_be_pointer(address) && thread_.memory.read(address, value) ? value : 0;
  }

  // In one go, as reading elsewhere in between would move the memory's window to and fro.
  template <size_t kCount>
  std::array<uint64_t, kCount> words(uint64_t address) const {
    std::array<uint64_t, kCount> values = {};
    for (size_t index = 0; index < kCount && thread_.memory.read(address + 8 * index, values[index]);) ++index;
    return values;
  }

  // From field `first`: stack_low, stack_high, the threshold, sp, two others, and the jump buffer.
  RuntimeRecord before_fibers(uint64_t address, size_t first) const {
    const auto fields = words<7>(address + 8 * first);
    return {{{fields[0], fields[1]}, fields[3]}, fields[6]};
  }

  SavedStack fiber_stack(uint64_t fiber) const {
    return {{fiber, word(fiber + offsetof(OCamlFiber, handler))}, word(fiber + offsetof(OCamlFiber, sp))};
  }

  uint64_t own_entry_in_ring(uint64_t first) const {
    constexpr int kMostThreads = 1 << 14;
    constexpr uint64_t kNext = 8, kPrevious = 16;
    uint64_t entry = first;
    for (int count = 0; count < kMostThreads && may_be_pointer(entry); ++count) {
      const uint64_t next = word(entry + kNext);
      if (word(next + kPrevious) != entry) break;
      const RuntimeRecord record = ring_record(entry);
      if (is_own(record) && record.stack.bounds.holds(record.stack.sp)) return entry;
      if (next == first) break;
      entry = next;
    }
    return 0;
  }

  const InterpretingThread& thread_;
  const OCamlSymbols& runtime_;
};

}  // namespace

std::optional<SavedStack> SavedStackFinder::find(const InterpretingThread& thread) {
  const RecordReader reader(thread);
  if (thread.domain_state != 0) domain_state_ = thread.domain_state;
  RuntimeRecord current = thread.runtime.has_domains() ? reader.domain_record(domain_state_) : reader.global_record();
  if (thread.runtime.has_domains() && thread.domain_state == 0 && !reader.is_own(current)) {
    current = reader.domain_record(domain_state_ = reader.search_domain_state());
  }
  if (reader.is_own(current)) return current.stack;

  if (const RuntimeRecord record = reader.ring_record(ring_entry_); reader.is_own(record)) return record.stack;
  if (!std::has_single_bit(++misses_)) return std::nullopt;
  ring_entry_ = reader.search_ring_entry(thread.root_sp);
  // The first thread was not started by the library, but the one that has the lock then was.
  if (ring_entry_ == 0 && current.jump_buffer != 0) ring_entry_ = reader.search_ring_entry(current.jump_buffer);
  if (ring_entry_ == 0) return std::nullopt;
  misses_ = 0;
  return reader.ring_record(ring_entry_).stack;
}

}  // namespace dwell::unwind
