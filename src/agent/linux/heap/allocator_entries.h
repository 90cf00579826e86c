#pragma once

namespace dwell::agent {

// A shared allocator such as jemalloc, tcmalloc or mimalloc has entries that pass by its malloc: its own operator new,
// and functions under its own names. This binds their callers to the agent. The agent does not export those names,
// as that would change what a program without such an allocator finds.
void bind_allocator_entries();

}  // namespace dwell::agent
