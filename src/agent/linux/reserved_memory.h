#pragma once

#include "agent/own_memory.h"

namespace dwell::agent {

// mlockall() for the program's memory alone. The agent's would fill gigabytes, or put the program over its limit.
// Returns 0, or the error negated.
long lock_programs_memory(int flags);

}  // namespace dwell::agent
