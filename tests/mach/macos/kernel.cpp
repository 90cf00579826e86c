#include "mach/macos/kernel.h"

#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <random>
#include <utility>

#include "agent/macos/signing_flags.h"
#include "base/error.h"
#include "mach/macos/processes.h"

namespace fake {
namespace {

struct Port {
  enum Kind { kTask, kThread, kToken, kMailbox } kind;
  int pid;  // For a mailbox, its socket.
  Word stamp;
  int tid;

  bool operator==(const Port&) const = default;
};

struct Books {
  std::map<Name, std::pair<Port, int>> rights;
  std::map<Word, std::vector<char>> blocks;
  std::map<int, std::map<int, int>> stopped;  // By process and thread: the signal that it was about to take.
  Name last_name = 0x1003;
  int misuses = 0;
  int ended_threads = 0;
  int register_reads = 0;
} books;

Name add_right(const Port& port) {
  for (auto& [name, right] : books.rights) {
    if (right.first == port) return ++right.second, name;
  }
  books.rights[books.last_name += 0x100] = {port, 1};
  return books.last_name;
}

bool read_process(int pid, Word address, Word size, void* destination) {
  const iovec local = {destination, size};
  const iovec remote = {reinterpret_cast<void*>(address), size};
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

Word stamp_of(int pid) {
  Word stamp = 0;
  read_process(pid, kTaskStamp, sizeof stamp, &stamp);
  return stamp;
}

// Null if the port has died.
const Port* live_port(Name name, Port::Kind kind) {
  const auto found = books.rights.find(name);
  if (found == books.rights.end() || found->second.first.kind != kind) return report_misuse("a wrong name"), nullptr;
  const Port& port = found->second.first;
  return kind == Port::kMailbox || stamp_of(port.pid) == port.stamp ? &port : nullptr;
}

Name mailbox_socket(const char* service, decltype(connect) attach) {
  sockaddr_un address = {AF_UNIX};
  std::strncpy(address.sun_path + 1, service, sizeof address.sun_path - 2);
  const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (attach(fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0) return add_right({Port::kMailbox, fd});
  close(fd);
  return 0;
}

// A thread that ends while it is traced is the tracer's to reap, but dwell's own child is dwell's.
void reap(int pid, int tid) {
  if (tid != pid || parent_of(pid) != getpid()) waitpid(tid, nullptr, __WALL);
}

}  // namespace

bool is_refused(const char* call) { return setting("FAKE_REFUSE") == call; }

bool fails_by_chance() {
  static std::minstd_rand random(1);
  return !setting("FAKE_FLAKY").empty() && random() % 10 == 0;
}

void report_misuse(const char* what) {
  ++books.misuses;
  std::fprintf(stderr, "kernel: %s\n", what);
}

void print_books() {
  std::fprintf(stderr, "rights=%zu blocks=%zu misuses=%d ended_threads=%d\n", books.rights.size(), books.blocks.size(),
               books.misuses, books.ended_threads);
}

Name task_of(int pid) {
  const Word stamp = stamp_of(pid);
  return stamp != 0 ? add_right({Port::kTask, pid, stamp}) : 0;
}

int pid_of(Name task) {
  if (task == kOwnTask) return getpid();
  const Port* port = live_port(task, Port::kTask);
  return port != nullptr ? port->pid : 0;
}

int tid_of(Name thread) { return books.rights.at(thread).first.tid; }

Name* threads_of(Name task, unsigned& count) {
  const Port* port = live_port(task, Port::kTask);
  const std::vector<int> tids = port != nullptr ? tids_of(port->pid) : std::vector<int>();
  count = tids.size();
  if (tids.empty()) return nullptr;
  auto* names = static_cast<Name*>(new_block(count * sizeof(Name)));
  std::ranges::transform(tids, names, [&](int tid) { return add_right({Port::kThread, port->pid, port->stamp, tid}); });
  return names;
}

bool release(Name name) {
  const auto found = books.rights.find(name);
  if (found == books.rights.end()) return report_misuse("a right released twice"), false;
  if (--found->second.second > 0) return true;
  if (found->second.first.kind == Port::kMailbox) close(found->second.first.pid);
  books.rights.erase(found);
  return true;
}

void retain_own_task() { ++books.rights.try_emplace(kOwnTask, Port{Port::kTask}, 0).first->second.second; }

Name suspend(Name task) {
  if (!setting("FAKE_SLOW").empty()) usleep(2000);
  const Port* port = live_port(task, Port::kTask);
  if (port == nullptr) return 0;
  std::vector<int> tids = tids_of(port->pid);
  std::erase_if(tids, [](int tid) { return ptrace(PTRACE_SEIZE, tid, 0, 0) != 0; });
  for (const int tid : tids) ptrace(PTRACE_INTERRUPT, tid, 0, 0);
  // The first thread's end is reported only after the others'.
  std::ranges::stable_partition(tids, [&](int tid) { return tid != port->pid; });
  for (const int tid : tids) {
    siginfo_t event = {};
    waitid(P_PID, tid, &event, WSTOPPED | WEXITED | WNOWAIT | __WALL);
    if (event.si_code == CLD_TRAPPED) {
      books.stopped[port->pid][tid] = event.si_status >> 8 == 0 ? event.si_status : 0;
    } else {
      reap(port->pid, tid);
    }
  }
  return add_right({Port::kToken, port->pid, port->stamp});
}

bool resume(Name token) {
  const int pid = books.rights.at(token).first.pid;
  const bool is_alive = live_port(token, Port::kToken) != nullptr;
  const std::map<int, int> threads = std::exchange(books.stopped[pid], {});
  for (const bool is_first : {false, true}) {
    for (const auto& [tid, signal] : threads) {
      if ((tid == pid) == is_first && ptrace(PTRACE_DETACH, tid, 0, signal) != 0) reap(pid, tid);
    }
  }
  return is_alive && release(token);
}

bool thread_status(Name thread, Word& cpu_ns, bool& is_running, char* name) {
  const Port* port = live_port(thread, Port::kThread);
  if (port == nullptr) return false;
  if (!books.stopped[port->pid].empty()) report_misuse("the run state of a suspended thread");
  const std::string folder = fmt::format("/proc/{}/task/{}/", port->pid, port->tid);
  const std::string stat = proc_text(folder + "stat");
  const std::string times = proc_text(folder + "schedstat");
  if (stat.empty() || times.empty()) return ++books.ended_threads, false;
  const size_t start = stat.find('(') + 1;
  const size_t end = stat.rfind(')');
  name[stat.copy(name, end - start, start)] = '\0';
  is_running = stat[end + 2] == 'R';
  cpu_ns = std::stoul(times);
  return true;
}

bool thread_registers(Name thread, Word* values) {
  const Port* port = live_port(thread, Port::kThread);
  if (port == nullptr) return false;
  if (!books.stopped.contains(port->pid) || books.stopped[port->pid].empty()) return false;
  if (++books.register_reads == 20 && !setting("FAKE_KILL").empty()) {
    kill(setting("FAKE_KILL") == "self" ? getpid() : port->pid, SIGKILL);
    while (stamp_of(port->pid) != 0) usleep(100);
  }
  user_regs_struct r = {};
  if (ptrace(PTRACE_GETREGS, port->tid, 0, &r) != 0) return ++books.ended_threads, false;
  std::ranges::copy(std::array{r.rax, r.rbx, r.rcx, r.rdx, r.rdi, r.rsi, r.rbp, r.rsp, r.r8, r.r9, r.r10, r.r11, r.r12,
                               r.r13, r.r14, r.r15, r.rip},
                    values);
  return true;
}

bool read_memory(Name task, Word address, Word size, void* destination) {
  const int pid = pid_of(task);
  return pid != 0 && read_process(pid, address, size, destination);
}

bool replace_code(Word target, Word size, Word source) {
  auto* const place = reinterpret_cast<void*>(target);
  if (is_refused("vm_remap")) return mprotect(place, size, PROT_NONE), false;
  // The kernel kills such a process when it runs the page.
  if ((signing_flags() & dwell::agent::kEnforcingFlag) != 0) raise(SIGKILL);
  const std::string mapping = fmt::format("{:x}-{:x} r-xp", source, source + size);
  if (proc_text("/proc/self/maps").find(mapping) == std::string::npos) report_misuse("pages that are not code");
  void* const copy = mmap(nullptr, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(copy, reinterpret_cast<void*>(source), size);
  return mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place;
}

void pause_ms(unsigned ms) { usleep(1000 * ms); }

void* new_block(Word size) {
  std::vector<char> bytes(size);
  void* address = bytes.data();
  books.blocks[reinterpret_cast<Word>(address)] = std::move(bytes);
  return address;
}

void free_block(Word address, Word size) {
  const auto block = books.blocks.extract(address);
  if (!block || block.mapped().size() != size) report_misuse("a wrong block freed");
}

Name open_mailbox(const char* service) { return mailbox_socket(service, bind); }
Name find_mailbox(const char* service) { return mailbox_socket(service, connect); }

bool send_own_task(Name mailbox) {
  if ((signing_flags() & dwell::agent::kProtectingFlags) != 0) raise(SIGKILL);
  const Port task = {Port::kTask, getpid(), stamp_of(getpid())};
  return write(live_port(mailbox, Port::kMailbox)->pid, &task, sizeof task) > 0;
}

bool receive_task(Name mailbox, Name& task) {
  Port port = {};
  if (read(live_port(mailbox, Port::kMailbox)->pid, &port, sizeof port) <= 0) return false;
  task = stamp_of(port.pid) == port.stamp ? add_right(port) : 0;
  return true;
}

}  // namespace fake
