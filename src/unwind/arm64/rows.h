#pragma once

// What the unwinder knows of arm64 code beyond its tables. x86_64/rows.h explains each function.

#include "unwind/find_row.h"

namespace dwell::unwind::arm64 {

bool stub_row(const Bytes& text, Site site, Row& row);
void mend_row(const Bytes& function, Site site, Row& row);
void improve_guess(const Bytes& text, Site site, Row& row);
bool ends_with_call(uint64_t preceding_bytes);

}  // namespace dwell::unwind::arm64
