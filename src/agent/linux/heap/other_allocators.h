#pragma once

namespace dwell::agent {

// A shared allocator has entries that pass by its malloc: its own operator new, and functions under its own names.
// This binds their callers to the agent. The agent does not export those names, as that would change what a program
// without such an allocator finds.
void bind_shared_allocator();

// Calls to an allocator that is linked into the program go by no table, so this changes its functions' first
// instructions: all of them or none. It tells the recorder if it did. Only for x86-64.
void divert_linked_allocator();

}  // namespace dwell::agent
