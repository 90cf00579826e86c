// Lets the doctor's test program run on the stand-in.

#include <time.h>
#include <unistd.h>

#include "system.h"

static struct System* os;

int main(int count, char** arguments);

int clock_gettime(clockid_t clock, struct timespec* time) {
  const long ns = os->cpu_ns();
  *time = (struct timespec){ns / 1000000000, ns % 1000000000};
  return 0;
}

int usleep(useconds_t us) { return os->sleep_ms(us / 1000), 0; }

int program_main(struct System* system) {
  os = system;
  return main(os->arguments[1] != 0 ? 2 : 1, os->arguments);
}
