// The program that `dwell doctor` profiles. Its functions are exported, so that they keep their names when stripped.

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "record/doctor/patient.h"

void* volatile kept_block;

static long cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) void patient_computes(long ms) {
  for (const long end = cpu_ms() + ms; cpu_ms() < end;) {
    for (volatile int round = 0; round < 10000; ++round) continue;
  }
}

__attribute__((noinline)) void patient_sleeps(long ms) {
  for (long slept = 0; slept < ms; slept += 10) usleep(10000);
}

__attribute__((noinline)) void patient_allocates(void) {
  kept_block = malloc(kPatientBlockSize);
  free(kept_block);
  kept_block = NULL;
}

// With an argument, it computes for long enough to be attached to.
int main(int argc, char** argv) {
  (void)argv;
  for (int block = 0; block < kPatientBlocks; ++block) patient_allocates();
  patient_computes(argc > 1 ? 10000 : kPatientComputesMs);
  patient_sleeps(kPatientSleepsMs);
  return 0;
}
