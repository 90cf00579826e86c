// Does what the first letter of its argument says. Each piece of work prints the CPU time that it took.

#include "system.h"

#define FUNCTION __attribute__((noinline, disable_tail_calls)) void

static struct System* os;
static volatile long sink;

static FUNCTION step(void) {
  for (long count = 0; count < 50000; ++count) sink += count;
}

static FUNCTION spin(const char* name, long ms, Work* work) {
  const long start = os->cpu_ns();
  while (os->cpu_ns() - start < ms * 1000000) work();
  os->print(name, os->cpu_ns() - start);
}

static FUNCTION heavy(int depth) {
  depth > 0 ? heavy(depth - 1) : spin("heavy", 700, step);
  sink = depth;
}

static FUNCTION light(void) { spin("light", 300, step); }
static FUNCTION late(void) { spin("late", 300, os->load_plugin("plugin")); }
static FUNCTION worker(void) { spin("worker", 400, step); }
static FUNCTION forked(void) { spin("forked", 300, step); }
static FUNCTION replaced(void) { spin("replaced", 300, step); }
static FUNCTION sleeper(void) { os->sleep_ms(600); }

static FUNCTION shares(void) {
  const unsigned long threads[] = {os->create_thread(worker, "helper"), os->create_thread(sleeper, "idler")};
  heavy(700);
  os->call_back(light);
  late();
  os->join_thread(threads[0]);
  os->join_thread(threads[1]);
}

static FUNCTION churn(void) {
  for (int round = 0; round < 300; ++round) {
    const unsigned long thread = os->create_thread(step, "brief");
    step();
    os->join_thread(thread);
  }
  light();
}

static int wait_for_child(void) {
  int status = 0;
  os->wait(&status);
  return status;
}

static FUNCTION family(void) {
  char* arguments[] = {os->arguments[0], "replaced", 0};
  os->sleep_ms(300);
  if (os->fork() == 0) {
    forked();
    os->execve(arguments[0], arguments, *os->environment);
  }
  wait_for_child();
  int pid = 0;
  arguments[1] = "light";
  os->spawn(&pid, arguments[0], 0, 0, arguments, *os->environment);
  wait_for_child();
}

static int spawn_other(void) {
  int pid = 0;
  os->spawn(&pid, os->arguments[2], 0, 0, os->arguments + 2, *os->environment);
  return wait_for_child() != 0;
}

int program_main(struct System* system) {
  os = system;
  switch (os->arguments[1][0]) {
    case 's':
      return shares(), 0;
    case 'c':
      return churn(), 0;
    case 'f':
      return family(), 0;
    case 'r':
      return replaced(), 0;
    case 'o':
      return spawn_other();
    case 'w':
      return os->sleep_ms(2600), 7;
    case 'e':
      for (char** variable = *os->environment; *variable != 0; ++variable) os->print(*variable, 0);
      return 0;
    default:
      return light(), 7;
  }
}
