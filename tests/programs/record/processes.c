// Programs that start others, tidy up after their parents, or end abruptly. Each prints what it sees.
#include "truth.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "seccomp.h"

static void child(void) {
  for (char** variable = environ; *variable != NULL; ++variable) {
    if (strncmp(*variable, "_=", 2) != 0) puts(*variable);
  }
  work(150);
}

static void collect(pid_t pid) {
  int status = 0;
  CHECK(waitpid(pid, &status, 0) == pid);
  printf("%d\n", status);
  work(50);
}

static void closes_descriptors(void) {
  printf("%d\n", open("/dev/null", O_RDONLY));
  for (int round = 0; round < 3; ++round) {
    syscall(SYS_close_range, 3, ~0U, 0);
    work(80);
  }
  // Whichever descriptor the agent had is the program's from here on.
  const int null = open("/dev/null", O_RDONLY);
  int fd = null + 1;
  while (fd < 1100 && dup2(null, fd) == fd) ++fd;
  close(null);
  work(80);
  while (--fd > null) CHECK(close(fd) == 0);
}

static void changes_folder(void) {
  CHECK(chdir("/") == 0);
  work(200);
}

static void clears_environment(void) {
  clearenv();
  work(50);
  execl(program_path, program_path, "child", NULL);
}

static void sets_own_preload(void) {
  char* environment[] = {"LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=a=1", NULL};
  execle(program_path, program_path, "child", NULL, environment);
}

static void exec_fails(void) {
  printf("%d\n", execlp("no-such-program", "none", NULL));
  printf("%d\n", execl("/etc/passwd", "none", NULL));
  work(200);
}

static void forks(void) {
  const pid_t pid = fork();
  if (pid == 0) {
    work(150);
    _exit(3);
  }
  collect(pid);
}

static void vforks(void) {
  const pid_t pid = vfork();
  if (pid == 0) {
    signal(SIGTRAP, SIG_DFL);
    execl(program_path, program_path, "child", NULL);
    _exit(127);
  }
  collect(pid);
}

static void spawns(void) {
  char* arguments[] = {(char*)program_path, "child", NULL};
  char* environment[] = {"ONLY=this", NULL};
  pid_t pid = 0;
  CHECK(posix_spawn(&pid, program_path, NULL, NULL, arguments, environment) == 0);
  collect(pid);
}

static void uses_shell(void) {
  char text[4096];
  snprintf(text, sizeof text, "echo \"$0\" 'it'\\''s'; %s child | sort; exit 5", program_path);
  printf("%d\n", system(text));
  clearenv();
  FILE* output = popen(text, "r");
  while (fgets(text, sizeof text, output) != NULL) fputs(text, stdout);
  printf("%d\n", pclose(output));
}

static void daemonizes(void) {
  CHECK(daemon(0, 0) == 0);
  usleep(100000);
  work(200);
}

static void limits_memory(void) {
  const struct rlimit limit = {20 << 20, 20 << 20};
  setrlimit(RLIMIT_AS, &limit);
  execl(program_path, program_path, "child", NULL);
}

static long status_kib(const char* format) {
  long kib = -1;
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status) != NULL && sscanf(line, format, &kib) != 1) continue;
  fclose(status);
  return kib;
}

static void* works_on_a_thread(void* unused) {
  work(300);
  return unused;
}

// The limit is the usual one, if that is allowed. A thread's sampler alone is five times as large.
static void locks_memory(void) {
  const struct rlimit limit = {8 << 20, 8 << 20};
  setrlimit(RLIMIT_MEMLOCK, &limit);
  const int result = mlockall(MCL_CURRENT | MCL_FUTURE);
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 18);
  pthread_t thread;
  CHECK(pthread_create(&thread, &small, works_on_a_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
  printf("%d %d %d\n", result, status_kib("VmLck: %ld") > 1000, status_kib("VmRSS: %ld") < 30000);
}

static void sandboxes_itself(void) {
  work(100);
  CHECK(forbid(SYS_ioctl, SECCOMP_RET_KILL_PROCESS) == 0);
  work(200);
}

static void exits_at_once(void) {
  work(200);
  _exit(7);
}

static void crashes(void) {
  work(200);
  *(volatile int*)8 = 0;
}

static void is_killed(void) {
  work(200);
  raise(SIGKILL);
}

static volatile sig_atomic_t interrupts;

static void count_interrupt(int number) {
  (void)number;
  ++interrupts;
}

static void counts_interrupts(void) {
  signal(SIGINT, count_interrupt);
  work(100);
  fclose(fopen("ready", "w"));
  while (interrupts == 0) usleep(1000);
  work(200);
  printf("%d\n", interrupts);
}

static void outlives_recorder(void) {
  work(600);
  const long until = clock_ns(CLOCK_MONOTONIC) + 1000 * MS;
  while (clock_ns(CLOCK_MONOTONIC) < until) usleep(1000);
  kill(getppid(), SIGKILL);
  burn(100 * MS);
  CHECK(system("echo alive > after.tmp; mv after.tmp after") == 0);
}

SCENARIOS(SCENARIO(child), SCENARIO(closes_descriptors), SCENARIO(changes_folder), SCENARIO(clears_environment),
          SCENARIO(sets_own_preload), SCENARIO(exec_fails), SCENARIO(forks), SCENARIO(vforks), SCENARIO(spawns),
          SCENARIO(uses_shell), SCENARIO(daemonizes), SCENARIO(limits_memory), SCENARIO(locks_memory),
          SCENARIO(sandboxes_itself), SCENARIO(exits_at_once), SCENARIO(crashes), SCENARIO(is_killed),
          SCENARIO(counts_interrupts), SCENARIO(outlives_recorder))
