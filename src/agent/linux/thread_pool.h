#pragma once

// Gives each thread its sampler, and takes it back when the thread ends.

#include "agent/linux/thread_sampler.h"

namespace dwell::agent {

// Null if there is no memory for one.
ThreadSampler* claim_sampler();
void release_sampler(ThreadSampler& sampler);
ThreadSampler* prepare_main_thread();

// Starts sampling the calling thread, with a prepared sampler.
void begin_thread(ThreadSampler& sampler);

// The calling thread's. It is safe in a signal handler.
ThreadSampler* signalled_thread();
// The same, but null in a child of vfork and once sampling has stopped.
ThreadSampler* current_thread();

void restart_threads_after_fork();
void disarm_all_threads();

}  // namespace dwell::agent
