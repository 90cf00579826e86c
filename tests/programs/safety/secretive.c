// Works for a moment with the text of $SECRET all over its stack and heap.
#include <stdlib.h>
#include <string.h>
#include <time.h>

char* volatile kept;

__attribute__((noinline)) static void work_beside(const char* secret) {
  char copies[4096];
  const size_t size = strlen(secret);
  for (size_t at = 0; at < sizeof copies; ++at) copies[at] = secret[at % size];
  kept = malloc(1 << 22);
  memcpy(kept, copies, sizeof copies);
  while (clock() < CLOCKS_PER_SEC / 10) kept = copies;
  kept = NULL;
}

int main(void) {
  work_beside(getenv("SECRET"));
  return 0;
}
