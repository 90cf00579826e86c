#pragma once

#include <elf.h>

#include <span>
#include <string_view>

#include "unwind/code.h"

namespace dwell::unwind {

// An ELF file seen through its program headers alone, which is all that is certain to be in memory.
class ElfImage {
 public:
  // Loaded in this process, at `bias` from its linked addresses.
  static ElfImage loaded(std::span<const Elf64_Phdr> segments, uint64_t bias, uint64_t entry_point);
  // A file's bytes, or their beginning, for a process that loaded them at `bias`. It has no segments unless it is an
  // ELF file for this machine.
  static ElfImage from_file(std::span<const uint8_t> file, uint64_t bias);

  std::span<const Elf64_Phdr> segments() const { return segments_; }
  const Elf64_Phdr* find_segment(uint32_t type) const;
  // Empty for a segment that is not there to read.
  Bytes contents(const Elf64_Phdr& segment) const;

  static bool is_code(const Elf64_Phdr& segment) { return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0; }
  Code code_in(const Elf64_Phdr& segment) const;

  std::string_view build_id() const { return note("GNU", NT_GNU_BUILD_ID); }
  bool is_go() const;

 private:
  std::string_view note(std::string_view owner, uint32_t type) const;
  // From `address` to the end of the segment that holds it.
  Bytes loaded_from(uint64_t address) const;

  std::span<const Elf64_Phdr> segments_;
  std::span<const uint8_t> file_;
  uint64_t bias_ = 0;
  uint64_t entry_point_ = 0;
};

}  // namespace dwell::unwind
