// offline CMD...: runs a command that is killed, as are its children, if it opens a socket.
#include <sys/syscall.h>
#include <unistd.h>

#include "seccomp.h"

int main(int argc, char** argv) {
  if (argc < 2) return 98;
  if (forbid(SYS_socket, SECCOMP_RET_KILL_PROCESS)) return 99;
  execvp(argv[1], argv + 1);
  return 127;
}
