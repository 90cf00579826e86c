#pragma once

#include <sys/uio.h>

#include <span>

#include "unwind/memory.h"

namespace dwell::agent {

// This process's memory, read without ever faulting: the program may own SIGSEGV, as OCaml does.
class OwnMemory final : public unwind::Memory {
 public:
  void set_stack(uint64_t top, uint64_t size);
  // Where a thread's stack pointer has been, its stack is mapped.
  void note_stack_pointer(uint64_t sp) {
    if (sp >= stack_limit_ && sp < stack_used_) stack_used_ = sp;
  }

 private:
  unwind::Bytes bytes_around(uint64_t address) override;

  uint64_t stack_limit_ = 0;
  uint64_t stack_used_ = 0;
  uint64_t stack_top_ = 0;
};

// Copies from memory that another thread may unmap at this very moment. Returns how many bytes it could.
size_t copy_unsteady(std::span<const iovec> sources, std::span<uint8_t> destination);

}  // namespace dwell::agent
