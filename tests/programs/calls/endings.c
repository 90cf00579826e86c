// Makes 1,000 calls in each of its processes, and ends as its argument says.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

volatile long sink;

__attribute__((noinline)) void tick(void) { ++sink; }

int main(int argc, char** argv) {
  const char* ending = argc > 1 ? argv[1] : "";
  for (int i = 0; i < 1000; ++i) tick();
  if (strcmp(ending, "_exit") == 0) _exit(3);
  if (strcmp(ending, "crash") == 0) *(volatile int*)sink = 0;
  if (strcmp(ending, "kill") == 0) raise(SIGKILL);
  if (strcmp(ending, "exec") == 0) execl(argv[0], argv[0], NULL);
  if (strcmp(ending, "system") == 0) return system(argv[0]);
  // Slowly enough for the recorder to free the first children's counters, and to give them out again.
  for (int child = 0; strcmp(ending, "fork") == 0 && child < 20; ++child) {
    const pid_t pid = fork();
    for (int i = 0; i < 1000000; ++i) tick();
    if (pid == 0) _exit(0);
    wait(NULL);
    usleep(80000);
  }
}
