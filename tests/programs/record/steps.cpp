// Frames of many shapes, to be checked at every instruction.
#include <alloca.h>

#include <algorithm>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <map>
#include <string>

#define PART __attribute__((noinline))

static volatile int sink;

PART static void use(const void* memory) { sink = *static_cast<const unsigned char*>(memory); }

PART static int recurse(int depth) { return depth < 2 ? depth + sink : recurse(depth - 1) * recurse(depth - 2) + 1; }

PART static void with_alloca(int size) {
  use(std::memset(alloca(size), 1, size));
  if (size > 16) with_alloca(size / 2);
  sink = size;
}

PART static void realigned(int size) {
  alignas(64) char aligned[64] = {};
  use(aligned);
  use(std::memset(alloca(size), 1, size));
}

PART static void large_frame() {
  char large[100000];
  large[0] = 1;
  use(large);
}

PART static int many_arguments(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int sum = 0;
  while (count-- > 0) sum += va_arg(rest, int);
  va_end(rest);
  return sum;
}

PART static int tail_caller(int depth) { return depth > 100 ? 0 : recurse(depth); }

static void handler(int number) { sink = recurse(number / 3); }

int main() {
  std::signal(SIGUSR1, handler);
  std::raise(SIGSTOP);
  tail_caller(6 + sink);
  with_alloca(100 + sink);
#ifndef WITHOUT_TABLES
  realigned(40 + sink);
#endif
  large_frame();
  sink = many_arguments(9, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  std::raise(SIGUSR1);
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  std::map<std::string, int> names;
  for (int index = 0; index < 6; ++index) {
    char text[64];
    std::snprintf(text, sizeof text, "a long enough name %g", index * 1.5);
    names[text] = index;
  }
  std::raise(SIGSTOP);
}
