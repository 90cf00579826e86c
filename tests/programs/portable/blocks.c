// Uses only what every supported system has. Each part prints the bytes that it allocates.

#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PART(name, count, size, allocation)                         \
  __attribute__((noinline)) void* name(void* ignored) {             \
    for (long round = 0; round < (count); ++round) {                \
      void* volatile block = (allocation);                          \
      free(block);                                                  \
    }                                                               \
    dprintf(STDOUT_FILENO, #name " %ld\n", (long)(count) * (size)); \
    return ignored;                                                 \
  }

extern char** environ;
static char text[4000];

PART(small, 6000000, 100, malloc(100))
PART(large, 1500, 1000000, malloc(1000000))
PART(in_library, 150000, 4000, strdup(text))
PART(in_thread, 300000, 1000, calloc(10, 100))
PART(after_fork, 150000, 2048, aligned_alloc(64, 2048))
PART(after_spawn, 150000, 2000, malloc(2000))

int main(int count, char** arguments) {
  if (count > 1) return after_spawn(NULL) != NULL;
  memset(text, 'a', sizeof text - 1);
  small(NULL);
  large(NULL);
  in_library(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) _exit(after_fork(NULL) != NULL);
  posix_spawn(&(pid_t){0}, arguments[0], NULL, NULL, (char*[]){arguments[0], "again", NULL}, environ);
  while (wait(NULL) > 0) continue;
  return 7;
}
