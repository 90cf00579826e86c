#pragma once

#include "unwind/memory.h"

namespace dwell::agent {

inline constexpr uint64_t kSmallestPage = 4096;

// Each system defines these two.
// Whether the eight bytes at `address` are mapped.
bool is_readable(uint64_t address);
// Address space that takes memory only as it is touched. Null on failure. A signal handler may call this.
// On Linux that holds even after mlockall(), and it must never be unmapped.
char* reserve_memory(size_t size);

inline unwind::Bytes own_bytes(uint64_t start, uint64_t end) {
  return {reinterpret_cast<const uint8_t*>(start), end - start, start};
}

// This process's memory, read without ever faulting: the program may own SIGSEGV, as OCaml does.
class OwnMemory final : public unwind::Memory {
 public:
  void set_stack(uint64_t top, uint64_t size) {
    stack_used_ = stack_top_ = top;
    stack_limit_ = top - size;
  }

  // Where a thread's stack pointer has been, its stack is mapped.
  void note_stack_pointer(uint64_t sp) {
    if (sp >= stack_limit_ && sp < stack_used_) stack_used_ = sp;
  }

 private:
  unwind::Bytes bytes_around(uint64_t address) override {
    const unwind::Bytes stack = own_bytes(stack_used_, stack_top_);
    if (stack.contains(address, sizeof(uint64_t))) return stack;
    if (!is_readable(address)) return {};
    return own_bytes(address & -kSmallestPage, ((address + 7) | (kSmallestPage - 1)) + 1);
  }

  uint64_t stack_limit_ = 0;
  uint64_t stack_used_ = 0;
  uint64_t stack_top_ = 0;
};

}  // namespace dwell::agent
