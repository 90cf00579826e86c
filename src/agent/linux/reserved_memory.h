#pragma once

#include <cstddef>

namespace dwell::agent {

// Address space that takes memory only as it is touched, even after mlockall(). It is never unmapped. Null on failure.
// A signal handler may call this.
char* reserve_memory(size_t size);

// mlockall() for the program's memory alone. The agent's would fill gigabytes, or put the program over its limit.
// Returns 0, or the error negated.
long lock_programs_memory(int flags);

}  // namespace dwell::agent
