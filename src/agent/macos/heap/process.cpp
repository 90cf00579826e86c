// This process's part in the recording: the ring, forks and children.

#include "agent/macos/heap/process.h"

#include <fcntl.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <utility>

#include "agent/heap/host.h"
#include "agent/heap/memprof.h"
#include "agent/macos/heap/heap_thread.h"
#include "agent/macos/mode.h"

namespace dwell::agent {
namespace {

struct Process {
  wire::Ring* ring = nullptr;  // Null if the library found no recording, and so only passes calls on.
  uint32_t serial = 0;
  pid_t pid = 0;
  std::array<char, PATH_MAX> program = {};
};

constinit Process process;

wire::Ring* map_ring(const char* name) {
  const int fd = shm_open(name, O_RDWR);
  if (fd < 0) return nullptr;
  void* const memory = mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  return memory != MAP_FAILED ? static_cast<wire::Ring*>(memory) : nullptr;
}

void announce_process() {
  const uint32_t parent = std::exchange(process.serial, process.ring->next_serial());
  process.pid = getpid();
  wire::send(*process.ring, wire::ProcessRecord{process.serial, parent, process.pid}, program_path());
}

// The count keeps the recorder from finishing between the parent's exit and the child's first record.
void before_fork() { ++process.ring->forks_under_way; }

void after_fork_in_child() {
  if (host::is_recording()) {
    announce_process();
    restart_threads_after_fork();
  }
  --process.ring->forks_under_way;
}

// A child has its parent's numbers until it has been announced, which after vfork it never is.
HeapThread* announced_thread() { return getpid() == process.pid ? own_thread() : nullptr; }

}  // namespace

const char* program_path() { return process.program.data(); }

void join_recording(const char* mailbox) {
  process.ring = map_ring(mailbox);
  if (process.ring == nullptr) return;
  uint32_t room = process.program.size();
  _NSGetExecutablePath(process.program.data(), &room);
  announce_process();
  watch_images();
  const wire::OCamlHeap ocaml = prepare_memprof();
  if (!start_threads()) return tell_of_unseen_program(program_path());
  pthread_atfork(before_fork, nullptr, after_fork_in_child);
  start_reporting(ocaml);
}

void tell_of_unseen_program(const char* path) {
  if (host::is_recording()) wire::send(*process.ring, wire::ChildRecord{getpid(), wire::Entry::kOutside}, path);
}

void tell_of_child(pid_t child) {
  if (host::is_recording()) wire::send(*process.ring, wire::ChildRecord{child, wire::Entry::kAgent});
}

bool host::is_recording() { return process.ring != nullptr && !process.ring->closed.load(std::memory_order_relaxed); }
wire::Ring& host::ring() { return *process.ring; }
uint32_t host::process_serial() { return process.serial; }

bool host::pause_for_recorder() {
  const int programs_errno = errno;
  const bool has_gone = kill(process.ring->settings.recorder_pid, 0) != 0 && errno == ESRCH;
  if (has_gone) process.ring->closed = true;
  // Unlike nanosleep(), this is no point at which a thread can be cancelled.
  constexpr mach_msg_timeout_t kMilliseconds = 1;
  if (!has_gone) thread_switch(MACH_PORT_NULL, SWITCH_OPTION_WAIT, kMilliseconds);
  errno = programs_errno;
  return !has_gone;
}

ReportingThread* host::reporting_thread() {
  HeapThread* thread = announced_thread();
  return thread != nullptr ? &thread->reporting : nullptr;
}

// The caller of these three has its turn, and so a thread.
uint32_t host::thread_serial() { return own_thread()->serial(); }
size_t host::depth_of_last_stack() { return own_thread()->depth(); }

std::optional<bool> host::send_with_stack(const wire::AllocationRecord& record, const unwind::Registers& registers) {
  return own_thread()->send_with_stack(record, registers);
}

int64_t host::read_clock(clockid_t clock) { return clock_gettime_nsec_np(clock); }

}  // namespace dwell::agent
