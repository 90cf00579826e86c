// 28 million calls that do next to nothing: direct, through a pointer, and recursive.
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP unsigned mix(unsigned value) { return value * 31 + 7; }
KEEP unsigned flip(unsigned value) { return value ^ value >> 3; }

KEEP unsigned descend(unsigned value, int depth) { return depth == 0 ? value : mix(descend(value, depth - 1)) + 1; }

unsigned (*volatile chosen)(unsigned) = flip;

int main(void) {
  unsigned value = 1;
  for (int round = 0; round < 4000000; ++round) value = descend(chosen(mix(value)), 2);
  printf("%u\n", value);
}
