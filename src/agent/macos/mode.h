#pragma once

// There are two inserted libraries: one gives the recorder task ports, and one samples allocations. library.cpp is in
// both, and each defines these.

#include <sys/types.h>

namespace dwell::agent {

// As the process starts. `mailbox` is the recorder's name for the way to reach it, and lasts for good.
void join_recording(const char* mailbox);
// The process is about to run a program that will not have the library.
void tell_of_unseen_program(const char* path);
// It has spawned one, which may not have started yet.
void tell_of_child(pid_t child);

}  // namespace dwell::agent
