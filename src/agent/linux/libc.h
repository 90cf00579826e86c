#pragma once

#include <pthread.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

// Marks a function that stands in for the C library's.
#define DWELL_INTERPOSE extern "C" __attribute__((visibility("default")))

#define DWELL_LIBC_FUNCTIONS(F) \
  F(execve)                     \
  F(execveat)                   \
  F(execvpe)                    \
  F(fexecve)                    \
  F(popen)                      \
  F(posix_spawn)                \
  F(posix_spawnp)               \
  F(prctl)                      \
  F(pthread_create)             \
  F(pthread_sigmask)            \
  F(sigaction)                  \
  F(sigaltstack)                \
  F(signal)                     \
  F(sigpending)                 \
  F(sigsuspend)                 \
  F(syscall)                    \
  F(system)                     \
  F(sysv_signal)                \
  F(thrd_create)

namespace dwell::agent {

// The functions that the agent stands in for, as the program would have found them.
struct Libc {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
#define DWELL_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  DWELL_LIBC_FUNCTIONS(DWELL_DECLARE)
#undef DWELL_DECLARE
#pragma GCC diagnostic pop
};

// The first call asks the loader. The agent makes it as it starts, so later ones are safe anywhere.
const Libc& libc();

}  // namespace dwell::agent
