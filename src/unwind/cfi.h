#pragma once

#include "unwind/eh_frame.h"
#include "unwind/row.h"

namespace dwell::unwind {

// Runs an entry's call frame instructions up to `address`. False if they are damaged.
bool run_cfi(const Architecture& architecture, const Bytes& eh_frame, const Fde& fde, uint64_t address, Row& row);

}  // namespace dwell::unwind
