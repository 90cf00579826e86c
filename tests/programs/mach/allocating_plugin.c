#include "libmalloc.h"

__attribute__((noinline)) void NAME(void) { free(malloc(SIZE)); }

void in_plugin(void) { NAME(); }
