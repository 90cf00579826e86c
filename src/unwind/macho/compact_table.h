#pragma once

#include "unwind/memory.h"

namespace dwell::unwind {

// An entry of __unwind_info. Neighbouring functions with the same encoding may share one.
struct CompactEntry {
  uint64_t start = 0;
  uint32_t encoding = 0;  // 0 if the table says nothing, or is damaged.
};

// `base` is the address of the file's header.
CompactEntry find_compact_entry(const Bytes& unwind_info, uint64_t base, uint64_t address);

}  // namespace dwell::unwind
