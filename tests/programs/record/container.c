// container perf|ptrace CMD...: runs a command with that system call refused, as containers do.
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "seccomp.h"

int main(int argc, char** argv) {
  if (argc < 3) return 98;
  if (forbid(strcmp(argv[1], "perf") == 0 ? SYS_perf_event_open : SYS_ptrace, SECCOMP_RET_ERRNO | EPERM)) return 99;
  execvp(argv[2], argv + 2);
  return 127;
}
