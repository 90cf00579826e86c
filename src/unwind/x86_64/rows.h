#pragma once

// What the unwinder knows of x86-64 code beyond its tables.

#include "unwind/find_row.h"

namespace dwell::unwind::x86_64 {

// Recognises the C library's stubs that are returned to without having made a call, or that start a thread.
bool stub_row(const Bytes& text, Site site, Row& row);

// Corrects a row from the tables of `function` where compilers are known to describe their code wrongly.
void mend_row(const Bytes& function, Site site, Row& row);

// Replaces the frame pointer guess in `row` if the instructions tell better.
void improve_guess(const Bytes& text, Site site, Row& row);

bool ends_with_call(uint64_t preceding_bytes);

}  // namespace dwell::unwind::x86_64
