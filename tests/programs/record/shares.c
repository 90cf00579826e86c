// Programs whose parts are easy to get wrong.
#include "truth.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>

static long first_ns, second_ns, third_ns;

PART static void first(long ns) { burn(ns); }
PART static void second(long ns) { burn(ns); }

static void tell_parts(void) {
  tell("first", first_ns);
  tell("second", second_ns);
}

PART static void shared(long rounds) { spin(rounds); }

PART static void cheap_caller(void) {
  for (int call = 0; call < 99; ++call) shared(1000);
}

PART static void costly_caller(void) {
  shared(900000);
  NO_TAIL_CALL();
}

static void callers(void) {
  while (cpu_ns() < 3000 * MS) {
    TIMED(first_ns, cheap_caller());
    TIMED(second_ns, costly_caller());
    TIMED(third_ns, first(MS));
  }
  tell("cheap_caller", first_ns);
  tell("costly_caller", second_ns);
  tell("first", third_ns);
}

PART static void read_zeros(int fd, size_t size, int times) {
  static char buffer[1 << 23];
  for (int count = 0; count < times; ++count) CHECK(read(fd, buffer, size) == (ssize_t)size);
}

PART static void touch_pages(void) {
  const size_t size = 1 << 20;
  volatile char* pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (size_t offset = 0; offset < size; offset += 4096) pages[offset] = 1;
  munmap((void*)pages, size);
  NO_TAIL_CALL();
}

PART static void compute(void) { spin(300000); }

static void mix_with_kernel(size_t size, int times) {
  const int fd = open("/dev/zero", O_RDONLY);
  while (cpu_ns() < 4000 * MS) {
    TIMED(first_ns, read_zeros(fd, size, times));
    TIMED(second_ns, compute());
    TIMED(third_ns, touch_pages());
  }
  tell("read_zeros", first_ns);
  tell("compute", second_ns);
  tell("touch_pages", third_ns);
}

static void short_calls(void) { mix_with_kernel(1 << 16, 200); }
static void long_calls(void) { mix_with_kernel(1 << 23, 1); }

// Each part ends on the clock, so the cycle never drifts against a timer.
PART static void early(long until) {
  while (clock_ns(CLOCK_MONOTONIC) < until) spin(200);
}

PART static void late(long until) {
  while (clock_ns(CLOCK_MONOTONIC) < until) spin(201);
}

static void in_step(void) {
  while (cpu_ns() < 3000 * MS) {
    const long cycle = clock_ns(CLOCK_MONOTONIC) / MS * MS;
    TIMED(first_ns, early(cycle + MS * 3 / 10));
    TIMED(second_ns, late(cycle + MS));
  }
  tell("early", first_ns);
  tell("late", second_ns);
}

static void* two_parts(void* ns) {
  TIMED(first_ns, first((long)ns / 4));
  TIMED(second_ns, second((long)ns * 3 / 4));
  return NULL;
}

static void run_threads(int batches, long ns) {
  for (int batch = 0; batch < batches; ++batch) {
    pthread_t threads[2];
    for (int index = 0; index < 2; ++index) CHECK(pthread_create(&threads[index], NULL, two_parts, (void*)ns) == 0);
    for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
  }
  tell_parts();
}

static void short_threads(void) { run_threads(700, 2 * MS); }

static void masked_threads(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  run_threads(2, 500 * MS);
}

static volatile int is_crowded;

static void* jostle(void* unused) {
  while (is_crowded) spin(1000);
  return unused;
}

// The second part waits for a processor most of the time.
static void crowded(void) {
  enum { kCrowd = 5 };
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  for (int round = 0; round < 12; ++round) {
    TIMED(first_ns, first(40 * MS));
    pthread_t threads[kCrowd];
    is_crowded = 1;
    for (int index = 0; index < kCrowd; ++index) CHECK(pthread_create(&threads[index], NULL, jostle, NULL) == 0);
    TIMED(second_ns, second(40 * MS));
    is_crowded = 0;
    for (int index = 0; index < kCrowd; ++index) pthread_join(threads[index], NULL);
  }
  tell_parts();
}

static void brief(void) {
  two_parts((void*)(4 * MS));
  tell_parts();
}

PART static long pong(long depth);

PART static long ping(long depth) {
  if (depth == 0) burn(20 * MS);
  const long result = depth == 0 ? 0 : pong(depth - 1);
  NO_TAIL_CALL();
  return result;
}

PART static long pong(long depth) {
  const long result = ping(depth - 1);
  NO_TAIL_CALL();
  return result;
}

static void deep(void) {
  const long depth = atol(getenv("DEPTH"));
  while (cpu_ns() < 500 * MS) ping(depth);
}

static void sleepy(void) {
  usleep(500000);
  first(5 * MS);
}

SCENARIOS(SCENARIO(callers), SCENARIO(short_calls), SCENARIO(long_calls), SCENARIO(in_step), SCENARIO(short_threads),
          SCENARIO(masked_threads), SCENARIO(crowded), SCENARIO(brief), SCENARIO(deep), SCENARIO(sleepy))
