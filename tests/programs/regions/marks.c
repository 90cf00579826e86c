// Does what its argument says, inside regions, and prints what it measured itself.
#define _GNU_SOURCE
#include <dwell.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
enum { kMillisecond = 1000000 };

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(long ms) {
  for (const long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * kMillisecond; now(CLOCK_THREAD_CPUTIME_ID) < end;) {
    for (volatile int i = 0; i < 20000; ++i) continue;
  }
}

KEEP void parse(void) { spin(60); }
KEEP void emit(void) { spin(50); }
KEEP void tick(void) { __asm__ volatile(""); }

// The region's time must lie between that of what it holds and that of what holds it.
#define TIMED(name, work)                                                                           \
  do {                                                                                              \
    long wall[4], cpu[4];                                                                           \
    wall[0] = now(CLOCK_MONOTONIC), cpu[0] = now(CLOCK_THREAD_CPUTIME_ID);                          \
    const dwell_region region = dwell_begin(name);                                                  \
    wall[1] = now(CLOCK_MONOTONIC), cpu[1] = now(CLOCK_THREAD_CPUTIME_ID);                          \
    work;                                                                                           \
    wall[2] = now(CLOCK_MONOTONIC), cpu[2] = now(CLOCK_THREAD_CPUTIME_ID);                          \
    dwell_end(region);                                                                              \
    wall[3] = now(CLOCK_MONOTONIC), cpu[3] = now(CLOCK_THREAD_CPUTIME_ID);                          \
    printf(name " least wall %ld\n" name " most wall %ld\n", wall[2] - wall[1], wall[3] - wall[0]); \
    printf(name " least cpu %ld\n" name " most cpu %ld\n", cpu[2] - cpu[1], cpu[3] - cpu[0]);       \
  } while (0)

static void times(void) {
  DWELL_REGION("all");
  TIMED("parse", parse());
  TIMED("emit", emit());
  for (int i = 0; i < 3; ++i) TIMED("sleep", usleep(20000));
}

KEEP void recurse(int depth) {
  DWELL_REGION("recurse");
  depth == 0 ? emit() : recurse(depth - 1);
}

KEEP void alternate(int depth) {
  DWELL_REGION(depth % 2 == 0 ? "even" : "odd");
  if (depth > 0) alternate(depth - 1);
}

static void nesting(void) {
  TIMED("outer", recurse(9999));
  alternate(9999);
  static jmp_buf escape;
  const dwell_region guarded = dwell_begin("guarded");
  if (setjmp(escape) == 0) {
    dwell_begin("abandoned");
    longjmp(escape, 1);
  }
  dwell_end(guarded);
  DWELL_REGION("after");
  dwell_end(guarded);
  char name[16];
  for (int i = 0; i < 6; ++i) {
    snprintf(name, sizeof name, "made %d", i % 2);
    DWELL_REGION(name);
    dwell_count("sum", i);
  }
}

static void* job(void* calls) {
  for (long i = 0; i < (long)calls; ++i) {
    DWELL_REGION("job");
    dwell_count("items", 2);
  }
  dwell_begin("unended");
  return NULL;
}

static void threads(void) {
  DWELL_REGION("waiting");
  for (int round = 0; round <= 50; ++round) {
    pthread_t pair[2];
    for (int i = 0; i < 2; ++i) pthread_create(&pair[i], NULL, job, (void*)(round == 0 ? 200000L : 10));
    for (int i = 0; i < 2; ++i) pthread_join(pair[i], NULL);
  }
}

static void forks(void) {
  DWELL_REGION("parent");
  dwell_count("before", 1);
  const pid_t child = fork();
  for (int i = 0; i < 100000; ++i) dwell_end(dwell_begin("both"));
  if (child == 0) _exit(0);
  wait(NULL);
}

static void pauses(void) {
  DWELL_REGION("whole");
  for (int round = 0; round < 2; ++round) {
    dwell_pause();
    dwell_pause();
    for (int i = 0; i < 500; ++i) tick();
    dwell_end(dwell_begin("hidden"));
    dwell_count("seen", 100);
    parse();
    dwell_resume();
    for (int i = 0; i < 7; ++i) tick();
    dwell_count("seen", 1);
    emit();
  }
  dwell_pause();
  tick();
}

int main(int argc, char** argv) {
  const char* what = argv[argc - 1];
  if (strcmp(what, "times") == 0) times();
  if (strcmp(what, "nesting") == 0) nesting();
  if (strcmp(what, "threads") == 0) threads();
  if (strcmp(what, "forks") == 0) forks();
  if (strcmp(what, "pauses") == 0) pauses();
  if (strcmp(what, "kill") == 0 || strcmp(what, "exit") == 0) {
    dwell_end(dwell_begin("done"));
    dwell_begin("open");
    parse();
    what[0] == 'k' ? (void)raise(SIGKILL) : exit(0);
  }
  printf("profiling %d\n", dwell_is_profiling());
}
