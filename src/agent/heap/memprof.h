#pragma once

#include "wire/heap_records.h"

namespace dwell::agent {

// Arranges for the OCaml runtime's own sampler to start before the program's first module, if it can.
wire::OCamlHeap prepare_memprof();

// Widens Memprof's gap as the run grows. Only for a callback about promotion or death: the runtime then holds no
// sample that the change would misweigh or drop.
void adjust_memprof_gap(uint64_t bytes_so_far);

}  // namespace dwell::agent
