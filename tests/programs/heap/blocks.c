// Allocates known numbers of bytes in several ways, and prints them by function. Usage: blocks CASE [SCALE]

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PART __attribute__((noinline, noipa)) static void
#define MB 1000000L

static long scale = 1;

static void* used(void* block) {
  __asm__ volatile("" : : "r"(block) : "memory");
  return block;
}

static void tell(const char* part, long bytes) { dprintf(1, "%s %ld\n", part, bytes); }

#define REPEAT(bytes, size, statement)                      \
  for (long count = (bytes) / (size); count > 0; --count) { \
    statement;                                              \
  }                                                         \
  tell(__func__, (bytes) / (size) * (size))

PART small(long bytes) { REPEAT(bytes, 24, free(used(malloc(24)))); }
PART zeroed(long bytes) { REPEAT(bytes, 1000, free(used(calloc(10, 100)))); }
PART large(long bytes) { REPEAT(bytes, MB, free(used(malloc(MB)))); }
PART grown(long bytes) { REPEAT(bytes, 3300, free(used(realloc(used(reallocarray(NULL, 3, 100)), 3000)))); }

PART aligned(long bytes) {
  void* block = NULL;
  REPEAT(bytes, 2048, if (posix_memalign(&block, 64, 512) == 0) free(used(block)); free(used(aligned_alloc(128, 1024)));
         free(used(memalign(32, 512))));
}

static void mixed(void) {
  for (int round = 0; round < 10; ++round) {
    small(3 * MB * scale);
    zeroed(2 * MB * scale);
    large(3 * MB * scale);
    grown(MB * scale);
    aligned(MB * scale);
  }
}

static void* held[400000];

PART kept(void) { REPEAT(20 * MB, 200, used(malloc(200))); }
PART at_peak(void) { REPEAT(60 * MB, 200, held[count] = malloc(200)); }
PART after_peak(void) { REPEAT(10 * MB, 5000, used(malloc(5000))); }

static void* release(void* unused) {
  for (size_t index = 0; index < sizeof held / sizeof *held; ++index) free(held[index]);
  return unused;
}

static void lifetimes(void) {
  kept();
  at_peak();
  pthread_t other;
  pthread_create(&other, NULL, release, NULL);
  pthread_join(other, NULL);
  after_peak();
  small(200 * MB);
}

PART one_leak(void) { used(malloc(40)); }
PART three_empty(void) { REPEAT(3, 1, free(used(malloc(0)))); }

PART failed_growth(void) {
  volatile size_t too_much = -1;
  if (malloc(too_much) != NULL || realloc(used(malloc(70)), too_much / 2) != NULL) abort();
}

static void few(void) {
  one_leak();
  three_empty();
  failed_growth();
  zeroed(5000);
}

static void* in_thread(void* is_small) {
  is_small != NULL ? small(2 * MB) : zeroed(MB);
  return NULL;
}

static void family(char* self) {
  pthread_t threads[40];
  for (int index = 0; index < 40; ++index) pthread_create(&threads[index], NULL, in_thread, index % 2 ? self : NULL);
  if (fork() == 0) {
    grown(30 * MB);
    execl(self, self, "large", NULL);
    _exit(1);
  }
  for (int index = 0; index < 40; ++index) pthread_join(threads[index], NULL);
  wait(NULL);
}

int main(int count, char** arguments) {
  if (count > 2) scale = atol(arguments[2]);
  if (strcmp(arguments[1], "mixed") == 0) mixed();
  if (strcmp(arguments[1], "small") == 0) small(10 * MB * scale);
  if (strcmp(arguments[1], "large") == 0) large(10 * MB * scale);
  if (strcmp(arguments[1], "lifetimes") == 0) lifetimes();
  if (strcmp(arguments[1], "few") == 0) few();
  if (strcmp(arguments[1], "family") == 0) family(arguments[0]);
  return 0;
}
