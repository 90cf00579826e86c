#include "agent/linux/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/libc.h"
#include "agent/linux/loaded_code.h"
#include "agent/linux/thread_pool.h"
#include "agent/linux/trap_signal.h"

// These sanitizers' runtimes cannot bear a signal handler that they do not know of.
extern "C" [[gnu::weak]] void __tsan_init();
extern "C" [[gnu::weak]] void __msan_init();

namespace dwell::agent {

constinit Process process;

namespace {

const char* program_path() { return reinterpret_cast<const char*>(getauxval(AT_EXECFN)); }

wire::Ring* map_ring(const char* path) {
  const long fd = kernel(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (fd < 0) return nullptr;
  const long address = kernel(SYS_mmap, nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  kernel(SYS_close, fd);
  if (address < 0) return nullptr;
  kernel(SYS_madvise, address, sizeof(wire::Ring), MADV_DONTDUMP);
  return reinterpret_cast<wire::Ring*>(address);
}

// A debugger would stop at each SIGTRAP.
bool is_debugged() {
  std::array<char, 512> status = {};
  const long fd = kernel(SYS_openat, AT_FDCWD, "/proc/self/status", O_RDONLY | O_CLOEXEC);
  kernel(SYS_read, fd, status.data(), status.size() - 1);
  kernel(SYS_close, fd);
  return fd >= 0 && std::strstr(status.data(), "\nTracerPid:\t0\n") == nullptr;
}

void announce_process(uint32_t forked_from) {
  wire::send(*process.ring,
             wire::ProcessRecord{process.serial, forked_from, process.pid, read_clock(CLOCK_THREAD_CPUTIME_ID)},
             program_path());
}

// Counts the fork, so that the recorder does not finish between the parent's exit and the child's first record.
void before_fork() { process.ring->forks_under_way.fetch_add(1); }

void after_fork_in_child() {
  process.pid = kernel(SYS_getpid);
  forget_pending_trap();
  if (process.is_recording()) {
    const uint32_t parent = std::exchange(process.serial, process.ring->next_serial());
    announce_process(parent);
    restart_threads_after_fork();
  }
  process.ring->forks_under_way.fetch_sub(1);
}

// This runs before a mode's constructors, and before the C library's, so `environ` is not set yet.
[[gnu::constructor(101)]] void start_agent(int /*argc*/, char** /*argv*/, char** environment) {
  libc();
  Dl_info library = {};
  dladdr(&process, &library);
  const char* ring_path = remove_agent(environment, library.dli_fname);
  if (ring_path == nullptr) return;
  process.ring = map_ring(ring_path);
  if (process.ring == nullptr) return;

  // Programs that set their title overwrite the strings of the environment.
  static std::array<char, 64> ring_path_copy;
  std::strncpy(ring_path_copy.data(), ring_path, ring_path_copy.size() - 1);
  process.paths = {library.dli_fname, ring_path_copy.data()};
  process.pid = kernel(SYS_getpid);
  if (__tsan_init != nullptr || __msan_init != nullptr || is_debugged()) return hand_over_to_recorder();

  process.serial = process.ring->next_serial();
  process.sampling = true;
  take_over_trap_signal();
  pthread_atfork(before_fork, nullptr, after_fork_in_child);
  ThreadSampler* main_thread = prepare_main_thread();
  announce_process(0);
  announce_permanent_code();
  if (main_thread != nullptr) begin_thread(*main_thread);
}

[[gnu::destructor]] void report_exit() {
  if (ThreadSampler* thread = current_thread()) thread->report(false);
}

}  // namespace

bool Process::is_current() const { return kernel(SYS_getpid) == pid; }

bool Process::can_pass_on_agent() const {
  // The ring would take too much of a tight limit on address space.
  return soft_limit(RLIMIT_AS) > 8 * sizeof(wire::Ring) && kernel(SYS_faccessat, AT_FDCWD, paths.library, R_OK) == 0 &&
         kernel(SYS_faccessat, AT_FDCWD, paths.ring, R_OK | W_OK) == 0;
}

void Process::announce_child(const wire::ChildRecord& child, const char* path) const {
  const uint64_t position = wire::send(*ring, child, path);
  if (child.entry != wire::Entry::kOutside) return;
  // The recorder wakes for SIGURG, which any other process ignores.
  if (kernel(SYS_kill, ring->settings.recorder_pid, SIGURG) == -ESRCH) return;
  constexpr timespec kPause = {.tv_nsec = 100'000};
  constexpr int kMostPauses = 5000;
  for (int count = 0; count < kMostPauses && ring->handled.load() < position && !ring->closed.load(); ++count) {
    kernel(SYS_nanosleep, &kPause, nullptr);
  }
}

void hand_over_to_recorder() {
  process.sampling = false;
  disarm_all_threads();
  process.announce_child({process.pid, wire::Entry::kOutside, 0}, program_path());
}

}  // namespace dwell::agent
