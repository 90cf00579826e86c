#pragma once

#include <cstdint>
#include <span>

#include "unwind/memory.h"

namespace dwell::unwind {

// Both are addresses in the profiled program.
struct FdeIndexEntry {
  uint64_t function;
  uint64_t fde;
};

class RowSource;

// One executable segment of a loaded file, with that file's unwind tables. Any of the tables may be empty.
struct Code {
  Bytes text;
  Bytes eh_frame;
  Bytes eh_frame_hdr;
  std::span<const FdeIndexEntry> fde_index;  // Sorted. It serves where there is no eh_frame_hdr.
  uint64_t entry_point = 0;
  // 0 for code that stays for good. Otherwise it differs from that of any other code that has held these addresses.
  uint32_t identity = 0;
  bool keeps_frame_pointers = false;  // As Go does, with 0 in the outermost frame.
  const RowSource* rows = nullptr;    // For a format with tables of its own.
};

class CodeMap {
 public:
  // Null for an address in no loaded file. The result lasts until the next call.
  virtual const Code* find(uint64_t address) = 0;

 protected:
  ~CodeMap() = default;
};

}  // namespace dwell::unwind
