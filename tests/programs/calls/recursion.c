// Recursion on two threads at once, then on many short ones, with a signal handler that breaks in to call the same
// code.
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>

#define KEEP __attribute__((noinline))

static _Thread_local long fib_calls, even_calls, odd_calls;
static atomic_long fib_total, even_total, odd_total, workers, alarms, leaves;

KEEP void leaf(void) { ++leaves; }

KEEP long fib(int n) {
  ++fib_calls;
  if (n == 12) leaf();
  volatile long sum = n < 2 ? n : fib(n - 1) + fib(n - 2);
  return sum;
}

KEEP int is_odd(int n);
KEEP int is_even(int n) {
  ++even_calls;
  volatile int answer = n == 0 ? 1 : is_odd(n - 1);
  return answer;
}
KEEP int is_odd(int n) {
  ++odd_calls;
  volatile int answer = n == 0 ? 0 : is_even(n - 1);
  return answer;
}

KEEP void on_alarm(int number) {
  leaf();
  alarms += number == SIGALRM;
}

KEEP void* work(void* depth) {
  fib((long)depth);
  is_even(1001);
  fib_total += fib_calls;
  even_total += even_calls;
  odd_total += odd_calls;
  ++workers;
  return NULL;
}

static void run_pair(long depth) {
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) pthread_create(&threads[i], NULL, work, (void*)depth);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  run_pair(32);
  for (int round = 0; round < 50; ++round) run_pair(15);
  signal(SIGALRM, SIG_IGN);
  printf("main 1\nwork %ld\nfib %ld\nwork>fib %ld\nfib>fib %ld\n", workers, fib_total, workers, fib_total - workers);
  printf("is_even %ld\nis_even>is_odd %ld\nis_odd>is_even %ld\n", even_total, odd_total, even_total - workers);
  printf("on_alarm>leaf %ld\nfib>leaf %ld\n", alarms, leaves - alarms);
}
