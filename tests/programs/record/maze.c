// Nearly every sample has a new stack, 200 turns deep. The first turn tells which part lies at the end.
#include "truth.h"

static unsigned long state = 1;
static long first_ns, second_ns;
static void* volatile block;

PART static void first(void) {
  burn(MS / 50);
  block = malloc(100000);
}

PART static void second(void) {
  burn(3 * MS / 50);
  free(block);
}

static void turn_left(int depth, void (*part)(void));
static void turn_right(int depth, void (*part)(void));

static inline __attribute__((always_inline)) void turn(int depth, void (*part)(void)) {
  state = state * 6364136223846793005UL + 1;
  if (depth == 0) {
    TIMED(*(part == first ? &first_ns : &second_ns), part());
  } else {
    (state >> 63 != 0 ? turn_left : turn_right)(depth - 1, part);
  }
  NO_TAIL_CALL();
}

PART static void turn_left(int depth, void (*part)(void)) { turn(depth, part); }
PART static void turn_right(int depth, void (*part)(void)) { turn(depth, part); }

PART static void keeps_a_block(void) { block = malloc(50000000); }

// The argument is in milliseconds.
int main(int argc, char** argv) {
  CHECK(argc == 2);
  keeps_a_block();
  for (const long end = atol(argv[1]) * MS; cpu_ns() < end;) {
    turn_left(199, first);
    turn_right(199, second);
  }
  tell("first", first_ns);
  tell("second", second_ns);
  return 0;
}
