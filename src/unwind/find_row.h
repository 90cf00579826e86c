#pragma once

#include "unwind/code.h"
#include "unwind/row.h"

namespace dwell::unwind {

// A place in code. Unless `exact`, the address is the last byte of a call.
struct Site {
  uint64_t address;
  bool exact;

  // The next instruction to run in this frame.
  uint64_t pc() const { return exact ? address : address + 1; }
};

// The row for a site: from the tables, mended where they are known to be wrong, or else guessed from the code.
// `code` is null for an address in no file. False if the tables are damaged.
bool find_row(const Architecture& architecture, const Code* code, Site site, Row& row);

// Whether the eight bytes before some address end with a call instruction.
bool ends_with_call(const Architecture& architecture, uint64_t preceding_bytes);

}  // namespace dwell::unwind
