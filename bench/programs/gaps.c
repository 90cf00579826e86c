// gaps DEPTH RATE [empty]: spins on the clock for a second, DEPTH frames down, and prints in microseconds the median of
// its RATE longest pauses, which are a profiler's samples.
// With "empty", it samples itself with a handler that does nothing.
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { kMostGaps = 1 << 20 };
static long gaps[kMostGaps];
static long gap_count;

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static void descend(int depth) {
  if (depth > 0) {
    descend(depth - 1);
    __asm__ volatile("" ::: "memory");
    return;
  }
  fclose(fopen("ready", "w"));
  for (long last = now_ns(), end = last + 1000000000; last < end;) {
    const long now = now_ns();
    if (now - last > 1000 && gap_count < kMostGaps) gaps[gap_count++] = now - last;
    last = now;
  }
}

static void do_nothing(int number) { (void)number; }

static void sample_self(long rate) {
  signal(SIGTRAP, do_nothing);
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = 1000000000 / rate,
                                  .exclude_kernel = 1,
                                  .remove_on_exec = 1,
                                  .sigtrap = 1};
  if (syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0) abort();
}

static int longest_first(const void* left, const void* right) {
  return (*(const long*)left < *(const long*)right) - (*(const long*)left > *(const long*)right);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const long rate = atol(argv[2]);
  if (argc > 3) sample_self(rate);
  descend(atoi(argv[1]));
  qsort(gaps, gap_count, sizeof *gaps, longest_first);
  printf("%.1f\n", gaps[rate / 2] / 1000.0);
  return 0;
}
