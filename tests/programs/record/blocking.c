// Programs that wait, and count the calls that did not return as they should.
#include "truth.h"

#include <alloca.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>

static long wall_ns(void) { return clock_ns(CLOCK_MONOTONIC); }

static void* drain(void* fd) {
  static char buffer[1 << 16];
  while (read((int)(long)fd, buffer, sizeof buffer) > 0) spin(2000);
  return NULL;
}

static void many_calls(void) {
  static char block[1 << 19];
  int pipe_ends[2], stream[2], silent[2];
  CHECK(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, stream) == 0);
  CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, silent) == 0);
  const struct timeval patience = {0, 100};
  setsockopt(silent[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  pthread_t reader;
  pthread_create(&reader, NULL, drain, (void*)(long)pipe_ends[0]);
  pthread_create(&reader, NULL, drain, (void*)(long)stream[0]);
  const int poller = epoll_create1(0);
  const int zeros = open("/dev/zero", O_RDONLY);
  const struct timespec moment = {0, 50000};
  const struct iovec halves[] = {{block, sizeof block / 2}, {block, sizeof block / 2}};
  sigset_t none;
  sigemptyset(&none);
  int wrong[8] = {0};
  for (int round = 0; round < 400; ++round) {
    struct epoll_event event;
    spin(20000);
    wrong[0] += nanosleep(&moment, NULL) != 0;
    spin(20000);
    wrong[1] += round % 2 == 0 && epoll_wait(poller, &event, 1, 1) != 0;
    spin(20000);
    wrong[2] += sigtimedwait(&none, NULL, &moment) != -1 || errno != EAGAIN;
    spin(20000);
    wrong[3] += round % 8 == 0 && (recv(silent[0], block, 1, 0) != -1 || errno != EAGAIN);
    wrong[4] += write(pipe_ends[1], block, sizeof block) != sizeof block;
    wrong[5] += writev(pipe_ends[1], halves, 2) != sizeof block;
    wrong[6] += send(stream[1], block, sizeof block, 0) != sizeof block;
    wrong[7] += read(zeros, block, sizeof block) != sizeof block;
  }
  for (int kind = 0; kind < 8; ++kind) printf("%d ", wrong[kind]);
  work(200);
}

PART static int sleeps(void) {
  const struct timespec time = {0, 50 * MS};
  const int result = nanosleep(&time, NULL);
  NO_TAIL_CALL();
  return result;
}

// Its frame can be found only through the frame pointer.
PART static int polls(int poller, size_t room) {
  const int result = epoll_wait(poller, alloca(room), 1, 30);
  NO_TAIL_CALL();
  return result;
}

PART static void computes(void) {
  for (const long end = wall_ns() + 20 * MS; wall_ns() < end;) spin(1000);
}

static void cycle(void) {
  const int poller = epoll_create1(0);
  long spent[3] = {0};
  int wrong = 0;
  fclose(fopen("ready", "w"));
  for (int round = 0; round < 30; ++round) {
    const long started = wall_ns();
    wrong += sleeps() != 0;
    const long slept = wall_ns();
    wrong += polls(poller, 200) != 0;
    const long polled = wall_ns();
    computes();
    spent[0] += slept - started;
    spent[1] += polled - slept;
    spent[2] += wall_ns() - polled;
  }
  tell("sleeps", spent[0]);
  tell("polls", spent[1]);
  tell("computes", spent[2]);
  printf("%d\n", wrong);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

PART static void* takes_lock(void* unused) {
  pthread_mutex_lock(&lock);
  NO_TAIL_CALL();
  return unused;
}

static void hangs(void) {
  const char* threads = getenv("THREADS");
  takes_lock(NULL);
  pthread_t thread;
  for (int count = threads != NULL ? atoi(threads) : 3; count > 0; --count)
    pthread_create(&thread, NULL, takes_lock, NULL);
  fclose(fopen("ready", "w"));
  alarm(60);
  takes_lock(NULL);
}

static volatile sig_atomic_t signals_received;

static void count_signal(int number) {
  (void)number;
  ++signals_received;
}

// Checks its own arithmetic and signals until a file appears.
static void* check_self(void* mistakes) {
  while (access("enough", F_OK) != 0) {
    unsigned long sum = 0;
    for (volatile unsigned long term = 0; term < 100000; ++term) sum += term;
    *(long*)mistakes += sum != 4999950000UL;
  }
  return NULL;
}

static void busy(void) {
  signal(SIGUSR1, count_signal);
  alarm(300);
  long mistakes[3] = {0};
  pthread_t threads[2];
  for (int index = 0; index < 2; ++index) pthread_create(&threads[index], NULL, check_self, &mistakes[index]);
  fclose(fopen("ready", "w"));
  const int poller = epoll_create1(0);
  while (access("enough", F_OK) != 0) {
    signals_received = 0;
    for (int count = 0; count < 100; ++count) raise(SIGUSR1);
    struct epoll_event event;
    mistakes[2] += signals_received != 100 || epoll_wait(poller, &event, 1, 1) != 0;
  }
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
  printf("%ld\n", mistakes[0] + mistakes[1] + mistakes[2]);
}

static void* work_in_thread(void* unused) {
  work(200);
  return unused;
}

static void grows(void) {
  fclose(fopen("ready", "w"));
  while (access("attached.dwell", F_OK) != 0) usleep(1000);
  usleep(100000);
  pthread_t thread;
  pthread_create(&thread, NULL, work_in_thread, NULL);
  pthread_join(thread, NULL);
  const pid_t child = fork();
  if (child == 0) execl("/proc/self/exe", "child", "just_works", NULL);
  waitpid(child, NULL, 0);
}

static void just_works(void) { work(200); }

SCENARIOS(SCENARIO(many_calls), SCENARIO(cycle), SCENARIO(hangs), SCENARIO(busy), SCENARIO(grows), SCENARIO(just_works))
