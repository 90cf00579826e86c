// Lets a program time its own parts, so that the truth moves with the machine's noise.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS 1000000L
// A function that keeps its name and its frame.
#define PART __attribute__((noinline, noclone, noipa))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")
#define CHECK(condition)                  \
  do {                                    \
    if (!(condition)) {                   \
      printf("failed: %s\n", #condition); \
      exit(99);                           \
    }                                     \
  } while (0)

static inline long clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static inline long cpu_ns(void) { return clock_ns(CLOCK_THREAD_CPUTIME_ID); }

static inline __attribute__((always_inline)) void spin(long rounds) {
  for (volatile long round = 0; round < rounds; round = round + 1) continue;
}

static inline __attribute__((always_inline)) void burn(long ns) {
  for (const long end = cpu_ns() + ns; cpu_ns() < end;) spin(10000);
}

// Appends to the file that the test reads. It needs little stack, and is safe in a signal handler.
static inline void tell(const char* name, long ns) {
  char line[96];
  char* start = line + sizeof line;
  *--start = '\n';
  do *--start = (char)('0' + ns % 10);
  while ((ns /= 10) != 0);
  *--start = ' ';
  start -= strlen(name);
  memcpy(start, name, strlen(name));
  const int fd = open(TRUTH_FILE, O_WRONLY | O_CREAT | O_APPEND, 0666);
  if (write(fd, start, line + sizeof line - start) < 0) abort();
  close(fd);
}

// Adds the CPU time of a call to a total.
#define TIMED(total, call)                                                 \
  do {                                                                     \
    const long timed_from = cpu_ns();                                      \
    call;                                                                  \
    __atomic_add_fetch(&(total), cpu_ns() - timed_from, __ATOMIC_RELAXED); \
  } while (0)

// What must be found in the profile, whatever the program does around it.
PART __attribute__((unused)) static void work(long ms) {
  long spent = 0;
  TIMED(spent, burn(ms * MS));
  tell("work", spent);
}

// main() for a file of scenarios.
struct scenario {
  const char* name;
  void (*run)(void);
};

static const char* program_path __attribute__((unused));

#define SCENARIO(name) {#name, name}
#define SCENARIOS(...)                                                              \
  int main(int argc, char** argv) {                                                 \
    static const struct scenario all[] = {__VA_ARGS__};                             \
    program_path = argv[0];                                                         \
    for (size_t index = 0; argc > 1 && index < sizeof all / sizeof *all; ++index) { \
      if (strcmp(argv[1], all[index].name) != 0) continue;                          \
      all[index].run();                                                             \
      return 0;                                                                     \
    }                                                                               \
    return 98;                                                                      \
  }
