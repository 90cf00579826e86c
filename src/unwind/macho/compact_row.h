#pragma once

#include "unwind/macho/compact_table.h"
#include "unwind/row.h"

namespace dwell::unwind {

// The row for the body of a function. False if the entry says nothing, or defers to __eh_frame.
bool compact_row(const Architecture& architecture, const Bytes& text, const CompactEntry& entry, Row& row);

}  // namespace dwell::unwind
