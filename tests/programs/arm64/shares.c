// Works in a recursion, under the C library, in a signal handler and in a thread, and prints each one's CPU time.

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FUNCTION __attribute__((noipa))

static volatile long sink;

static long cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static FUNCTION void leaf(long value) { sink += value; }

static FUNCTION void work(const char* name, long ms) {
  const long start = cpu_ns();
  // On a busy machine, a thread that reads its clock often is preempted there, and so hides from the kernel's tick.
  while (cpu_ns() - start < ms * 1000000) {
    for (long count = 0; count < 3000000; ++count) leaf(count);
  }
  printf("%s %ld\n", name, cpu_ns() - start);
}

static FUNCTION void descend(int depth) {
  depth > 0 ? descend(depth - 1) : work("descend", 600);
  sink = depth;
}

static FUNCTION int compare(const void* left, const void* right) {
  work("compare", 300);
  return left < right;
}

static FUNCTION void on_signal(int number) {
  work("on_signal", 300);
  sink = number;
}

static FUNCTION void* in_thread(void* argument) {
  work("in_thread", 300);
  return argument;
}

// A kernel returns from a handler through its vDSO, which qemu lacks. So this brings its own way back, as musl does.
__asm__(".text\nnop\nreturn_from_signal: mov x8, #139\nsvc #0");
void return_from_signal(void) __attribute__((visibility("hidden")));

static void catch_signal(int number) {
  const long has_restorer = 0x4000000;
  const long action[] = {(long)on_signal, has_restorer, (long)return_from_signal, 0};
  syscall(SYS_rt_sigaction, number, action, NULL, sizeof(long));
}

int main(void) {
  // The test has the loader bind each of these calls anew.
  for (int count = 0; count < 20000; ++count) sink += rand();
  descend(500);
  long pair[] = {sink, 1};
  qsort(pair, 2, sizeof *pair, compare);
  catch_signal(SIGUSR1);
  raise(SIGUSR1);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  return 0;
}
