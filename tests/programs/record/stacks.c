// Programs on unusual stacks, or on very many.
#include "truth.h"

#include <limits.h>
#include <pthread.h>
#include <sys/resource.h>
#include <threads.h>
#include <ucontext.h>

static pthread_barrier_t all_started;

static void* work_in_thread(void* ms) {
  pthread_barrier_wait(&all_started);
  work((long)ms);
  NO_TAIL_CALL();
  return NULL;
}

static void run_threads(int count, long ms) {
  static pthread_t threads[2000];
  pthread_attr_t small;
  pthread_attr_init(&small);
  CHECK(pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN) == 0);
  pthread_barrier_init(&all_started, NULL, count + 1);
  for (int index = 0; index < count; ++index)
    CHECK(pthread_create(&threads[index], &small, work_in_thread, (void*)ms) == 0);
  printf("%d\n", open("/dev/null", O_RDONLY));
  pthread_barrier_wait(&all_started);
  for (int index = 0; index < count; ++index) pthread_join(threads[index], NULL);
}

static void small_stacks(void) { run_threads(2, 100); }
static void many_threads(void) { run_threads(2000, 1); }

static void few_descriptors(void) {
  const struct rlimit limit = {256, 256};
  setrlimit(RLIMIT_NOFILE, &limit);
  run_threads(100, 10);
}

static int work_in_c11_thread(void* unused) {
  (void)unused;
  work(200);
  return 42;
}

static void c11_thread(void) {
  thrd_t thread;
  int result = 0;
  CHECK(thrd_create(&thread, work_in_c11_thread, NULL) == thrd_success);
  thrd_join(thread, &result);
  printf("%d\n", result);
}

static ucontext_t outer, inner;

static void coroutine(void) {
  for (int round = 0; round < 100; ++round) {
    work(2);
    swapcontext(&inner, &outer);
  }
}

static void coroutines(void) {
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = malloc(8192), .ss_size = 8192};
  inner.uc_link = &outer;
  makecontext(&inner, coroutine, 0);
  for (int round = 0; round <= 100; ++round) swapcontext(&outer, &inner);
  puts("done");
}

SCENARIOS(SCENARIO(small_stacks), SCENARIO(many_threads), SCENARIO(few_descriptors), SCENARIO(c11_thread),
          SCENARIO(coroutines))
