// Uses only what every supported system has. Each part prints its CPU time.

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PART(name, ms)                                  \
  __attribute__((noinline)) void* name(void* ignored) { \
    printf(#name " %ld\n", spin(ms));                   \
    fflush(stdout);                                     \
    return ignored;                                     \
  }

static long cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) long spin(long ms) {
  const long start = cpu_ns();
  while (cpu_ns() - start < ms * 1000000) {
    for (volatile long count = 0; count < 100000; count = count + 1) continue;
  }
  return cpu_ns() - start;
}

PART(in_main, 600)
PART(in_thread, 400)
PART(after_fork, 300)
PART(after_exec, 200)

__attribute__((noinline)) void sleeps(void) {
  usleep(400000);
  fflush(stdout);
}

int main(int count, char** arguments) {
  if (count > 1) return after_exec(NULL) != NULL;
  sleeps();
  in_main(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    after_fork(NULL);
    execl(arguments[0], arguments[0], "again", (char*)NULL);
  }
  wait(NULL);
  return 7;
}
