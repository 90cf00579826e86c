// Programs that use signals in ways that clash with a sampler's. Each prints what it sees.
#include "truth.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>

static volatile sig_atomic_t received;

static void count(int number) {
  (void)number;
  ++received;
}

static void own_sigprof(void) {
  signal(SIGPROF, count);
  const struct itimerval every = {{0, 10000}, {0, 10000}};
  setitimer(ITIMER_PROF, &every, NULL);
  work(200);
  printf("%d\n", received >= 5 && received <= 40);
}

static void own_sigtrap(void) {
  printf("%d\n", signal(SIGTRAP, count) == SIG_DFL);
  work(100);
  raise(SIGTRAP);
#ifdef __x86_64__
  __asm__ volatile("int3");
#endif
  work(100);
  printf("%d %d\n", received, signal(SIGTRAP, SIG_IGN) == count);
  raise(SIGTRAP);
}

static void own_sigtrap_timer(void) {
  signal(SIGTRAP, count);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTRAP};
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  const struct itimerspec once = {.it_value = {0, 50 * MS}};
  timer_settime(timer, 0, &once, NULL);
  work(200);
  printf("%d\n", received);
}

static void pending_sigtrap(void) {
  signal(SIGTRAP, count);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTRAP);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  raise(SIGTRAP);
  work(200);
  sigset_t pending;
  sigpending(&pending);
  printf("%d %d\n", received, sigismember(&pending, SIGTRAP));
  sigprocmask(SIG_UNBLOCK, &signals, NULL);
  printf("%d\n", received);
}

static void dies_of_sigtrap(void) {
  work(200);
  raise(SIGTRAP);
}

static void resets_all(void) {
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  work(100);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  printf("%d\n", sigignore(SIGTRAP) == 0 && sigset(SIGTRAP, SIG_DFL) == SIG_IGN);
  work(50);
  const long plain[4] = {0};
  for (int number = 1; number < 32; ++number) syscall(SYS_rt_sigaction, number, plain, NULL, 8);
  work(100);
}

static void* report_mask(void* unused) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  printf("%d\n", sigismember(&mask, SIGTRAP));
  work(100);
  return unused;
}

static void blocks_all(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  report_mask(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, report_mask, NULL);
  pthread_join(thread, NULL);
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, 8);
  work(100);
  const struct timespec no_time = {0, 0};
  printf("%d\n", sigtimedwait(&all, NULL, &no_time));
  fflush(stdout);
  signal(SIGTRAP, SIG_IGN);
  execl(program_path, program_path, "inherits", NULL);
}

static void inherits(void) {
  report_mask(NULL);
  printf("%d\n", signal(SIGTRAP, SIG_DFL) == SIG_IGN);
}

static void work_in_handler(int number) {
  (void)number;
  work(200);
  NO_TAIL_CALL();
}

static void handle_with_work(int flags) {
  struct sigaction action = {.sa_handler = work_in_handler, .sa_flags = flags};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  sigaction(SIGUSR1, NULL, &action);
  printf("%d\n", sigismember(&action.sa_mask, SIGTRAP));
}

static void in_handler(void) { handle_with_work(0); }

static void use_alternate_stack(size_t size) {
  char* memory = mmap(NULL, 4096 + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, 4096, PROT_NONE);
  stack_t stack = {.ss_sp = memory + 4096, .ss_size = size};
  stack_t before;
  CHECK(sigaltstack(&stack, &before) == 0);
  sigaltstack(NULL, &stack);
  printf("%d %zu %d\n", before.ss_flags, stack.ss_size, stack.ss_sp == memory + 4096);
}

static void tiny_alternate_stack(void) {
  use_alternate_stack(2048);
  work(200);
}

static void on_alternate_stack(void) {
  use_alternate_stack(16384);
  handle_with_work(SA_ONSTACK);
}

static void on_large_alternate_stack(void) {
  use_alternate_stack(1 << 20);
  handle_with_work(SA_ONSTACK);
}

static void keeps_errno(void) {
  errno = 1234;
  burn(100 * MS);
  printf("%d\n", errno);
  work(100);
}

// The agent cannot see this mask being set.
static void hidden_mask(void) {
#ifdef __x86_64__
  const long all = ~0L;
  for (long how = SIG_BLOCK; how <= SIG_UNBLOCK; ++how) {
    long result = SYS_rt_sigprocmask;
    register long size __asm__("r10") = 8;
    __asm__ volatile("syscall" : "+a"(result) : "D"(how), "S"(&all), "d"(0), "r"(size) : "rcx", "r11", "memory");
    burn(200 * MS);
  }
#endif
}

SCENARIOS(SCENARIO(own_sigprof), SCENARIO(own_sigtrap), SCENARIO(own_sigtrap_timer), SCENARIO(pending_sigtrap),
          SCENARIO(dies_of_sigtrap), SCENARIO(resets_all), SCENARIO(blocks_all), SCENARIO(inherits),
          SCENARIO(in_handler), SCENARIO(tiny_alternate_stack), SCENARIO(on_alternate_stack),
          SCENARIO(on_large_alternate_stack), SCENARIO(keeps_errno), SCENARIO(hidden_mask))
