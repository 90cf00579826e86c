// Plays libc++abi.

#include "libmalloc.h"

void* _Znwm(size_t size) {
  void* block = malloc(size);
  if (block == 0) __builtin_trap();
  return block;
}
