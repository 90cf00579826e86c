#pragma once

// Each thread counts its calls in a block of its own. The stubs reach it through %gs, which Linux programs leave
// unused, and so need no call and no test to find it.

#include <cstdint>

#include "wire/calls_records.h"

// What a stub jumps to when the edge is not first in its bucket. Its name is the label for all time spent counting.
extern "C" void dwell_find_edge() asm("\"[dwell: counting calls]\"");
extern "C" [[gnu::visibility("hidden")]] void dwell_find_edge_end();

namespace dwell::agent {

// Gives a block to the calling thread, and arranges one for each later thread and child. False if it cannot.
bool start_counters(int recorders_descriptor);

// A block of this process, and its header, through which the recorder can answer.
uint32_t mailbox_block();
wire::CallsHeader& mailbox();

}  // namespace dwell::agent
