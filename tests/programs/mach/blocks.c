// Allocates as the first letter of its argument says. Each part prints the bytes that it asked for.

#include "libmalloc.h"
#include "system.h"

#define PART __attribute__((noinline)) static void
#define MB 1000000L

static struct System* os;
static Zone* const zone = (Zone*)0x20e;
static void* block;

#define REPEAT(bytes, size, statement)                      \
  for (long count = (bytes) / (size); count > 0; --count) { \
    statement;                                              \
  }                                                         \
  os->print(__func__, (bytes) / (size) * (size))

// As Rust's library has it.
__attribute__((noinline)) void* __rust_alloc(size_t size) { return malloc(size); }

#ifdef OWN_ALLOCATOR
void* mi_malloc(size_t size) { return 0; }
#endif

#define CALL_WITH_OPTIONS(name) F(name, 64, free(name(zone, 16, 64, 4, 5)))
#define CALLS                                                                                                        \
  F(malloc, 11, free(malloc(11)))                                                                                    \
  F(calloc, 12, vfree(calloc(3, 4)))                                                                                 \
  F(valloc, 13, free(valloc(13)))                                                                                    \
  F(aligned_alloc, 128, free(aligned_alloc(64, 128)))                                                                \
  F(posix_memalign, 15, posix_memalign(&block, 32, 15); free(block))                                                 \
  F(realloc, 5016, free(realloc(realloc(0, 16), 5000)))                                                              \
  F(reallocf, 6017, reallocf(reallocf(reallocf(0, 17), 6000), -1))                                                   \
  F(new, 18, free(_Znwm(18)))                                                                                        \
  F(rust, 19, free(__rust_alloc(19)))                                                                                \
  F(zone_malloc, 21, malloc_zone_free(zone, malloc_zone_malloc(zone, 21)))                                           \
  F(zone_calloc, 22, free(malloc_zone_calloc(zone, 2, 11)))                                                          \
  F(zone_valloc, 23, free(malloc_zone_valloc(zone, 23)))                                                             \
  F(zone_memalign, 24, free(malloc_zone_memalign(zone, 16, 24)))                                                     \
  F(zone_realloc, 7025, free(malloc_zone_realloc(zone, malloc(25), 7000)))                                           \
  F(batch, 78, void* blocks[4]; malloc_zone_batch_free(zone, blocks, malloc_zone_batch_malloc(zone, 26, blocks, 4))) \
  F(type_malloc, 31, malloc_type_free(malloc_type_malloc(31, 9), 9))                                                 \
  F(nested, 32, free(malloc_type_malloc(32, NESTED)))                                                                \
  F(type_calloc, 33, free(malloc_type_calloc(3, 11, 9)))                                                             \
  F(type_valloc, 34, free(malloc_type_valloc(34, 9)))                                                                \
  F(type_aligned_alloc, 48, free(malloc_type_aligned_alloc(16, 48, 9)))                                              \
  F(type_posix_memalign, 36, malloc_type_posix_memalign(&block, 16, 36, 9); free(block))                             \
  F(type_realloc, 8037, free(malloc_type_realloc(malloc(37), 8000, 9)))                                              \
  F(type_zone_malloc, 41, malloc_type_zone_free(zone, malloc_type_zone_malloc(zone, 41, 9), 9))                      \
  F(type_zone_calloc, 42, free(malloc_type_zone_calloc(zone, 6, 7, 9)))                                              \
  F(type_zone_valloc, 43, free(malloc_type_zone_valloc(zone, 43, 9)))                                                \
  F(type_zone_memalign, 44, free(malloc_type_zone_memalign(zone, 16, 44, 9)))                                        \
  F(type_zone_realloc, 9045, free(malloc_type_zone_realloc(zone, malloc(45), 9000, 9)))                              \
  WITH_OPTIONS(CALL_WITH_OPTIONS)

#define F(name, bytes, ...)     \
  PART by_##name(void) {        \
    __VA_ARGS__;                \
    os->print(__func__, bytes); \
  }
CALLS
#undef F

PART leaks(void) {
  if (realloc(malloc(70), -1) == 0) os->print(__func__, 70);
}

PART each_function(void) {
  leaks();
#define F(name, ...) by_##name();
  CALLS
}

PART small(void) { REPEAT(90 * MB, 40, free(malloc(40))); }
PART zoned(void) { REPEAT(60 * MB, 1000, malloc_zone_free(0, malloc_zone_calloc(0, 10, 100))); }
PART large(void) { REPEAT(90 * MB, MB, free(malloc(MB))); }
PART objects(void) { REPEAT(30 * MB, 200, free(_Znwm(200))); }
PART grown(void) { REPEAT(30 * MB, 3300, free(reallocf(malloc(300), 3000))); }

PART descend(int depth) { depth > 0 ? descend(depth - 1) : grown(); }

PART mixed(void) {
  for (int round = 0; round < 10; ++round) {
    small();
    os->call_back(zoned);
    large();
    const unsigned long thread = os->create_thread(objects, "maker");
    descend(20);
    os->join_thread(thread);
  }
}

PART before_fork(void) { REPEAT(1000, 100, block = malloc(100)); }
PART after_fork(void) { REPEAT(2000, 100, free(malloc(100))); }
PART in_new_program(void) { REPEAT(3000, 100, free(malloc(100))); }
PART in_orphan(void) { REPEAT(4000, 100, free(malloc(100))); }

PART family(void) {
  char* arguments[] = {os->arguments[0], "new", 0};
  int number = 0;
  before_fork();
  if (os->fork() == 0) {
    free(block);
    after_fork();
    os->execve(arguments[0], arguments, *os->environment);
  }
  os->wait(&number);
  os->spawn(&number, arguments[0], 0, 0, arguments, *os->environment);
  os->wait(&number);
  if (os->fork() != 0) return;
  os->sleep_ms(50);
  in_orphan();
}

PART plugins(void) {
  for (int round = 0; round < 6; ++round) {
    os->load_plugin(round % 2 == 0 ? "first" : "second")();
    os->unload_plugin();
  }
}

static int run_other(void) {
  int number = 0;
  os->spawn(&number, os->arguments[2], 0, 0, os->arguments + 2, *os->environment);
  os->wait(&number);
  return number != 0;
}

int program_main(struct System* system) {
  os = system;
  int number = 0;
  switch (os->arguments[1][0]) {
    case 'e':
      return each_function(), 0;
    case 'm':
      return mixed(), 0;
    case 'f':
      return family(), 0;
    case 'n':
      return in_new_program(), 7;
    case 'p':
      return plugins(), 0;
    case 'z':
      return malloc_destroy_zone(zone), 0;
    case 'o':
      return run_other();
    case 'a':
      run_other();
      for (int round = 0; round < 10; ++round) large();
      return 0;
    default:
      while (os->arguments[number + 1] != 0) ++number;
      return os->linked_main(number, os->arguments + 1);
  }
}
