#pragma once

#include "agent/heap/tracker.h"

namespace dwell::agent {

// The body of all of Memprof's callbacks. `gap` is the one at which the runtime chose the block.
OCamlValue on_memprof_event(MemprofEvent event, uint32_t gap, OCamlValue argument);

}  // namespace dwell::agent
