#include "agent/linux/timers.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <utility>

#include "agent/linux/kernel.h"

namespace dwell::agent {
namespace {

// Tells the agent's signals from those of the program's own timers and events.
constexpr uint64_t kSignature = 0x6c6c657764;

enum class Access { kUntried, kWithKernel, kUserOnly, kRefused };
constinit std::atomic<Access> perf_access = Access::kUntried;

// Earlier kernels can force the signal on a thread that blocks it, or send it after an exec.
bool has_safe_sigtrap() {
  utsname system = {};
  kernel(SYS_uname, &system);
  int major = 0;
  int minor = 0;
  const char* dot = std::from_chars(system.release, std::end(system.release), major).ptr;
  std::from_chars(dot + 1, std::cend(system.release), minor);
  return std::pair(major, minor) >= std::pair(6, 1);
}

long open_event(int tid, bool with_kernel) {
  perf_event_attr attributes = {};
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.size = sizeof attributes;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = 1'000'000;
  attributes.disabled = 1;
  attributes.exclude_kernel = with_kernel ? 0 : 1;
  attributes.remove_on_exec = 1;
  attributes.sigtrap = 1;
  attributes.sig_data = kSignature;
  return kernel(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

long open_allowed_event(int tid) {
  if (perf_access == Access::kUntried) perf_access = has_safe_sigtrap() ? Access::kWithKernel : Access::kRefused;
  for (Access access = perf_access; access != Access::kRefused;) {
    const long fd = open_event(tid, access == Access::kWithKernel);
    if (fd >= 0 || fd == -EMFILE || fd == -ENFILE || fd == -ENOMEM) return fd;
    perf_access = access = access == Access::kWithKernel ? Access::kUserOnly : Access::kRefused;
  }
  return -EPERM;
}

// Programs get the lowest free descriptor, and some count on which that is. The agent keeps to the last eighth of
// those allowed, or to those above 1,024 where many more are.
long move_out_of_the_way(long fd) {
  const rlim_t limit = soft_limit(RLIMIT_NOFILE);
  const rlim_t share = limit / 8;
  const rlim_t lowest = std::min<rlim_t>(limit - share, 1024);
  const long moved = kernel(SYS_fcntl, fd, F_DUPFD_CLOEXEC, lowest);
  kernel(SYS_close, fd);
  if (moved < 0 || static_cast<rlim_t>(moved) < lowest + share) return moved;
  kernel(SYS_close, moved);
  return -EMFILE;
}

}  // namespace

TrapSource source_of(const siginfo_t& signal) {
  constexpr int kTrapPerf = 6;
  uint64_t data = 0;
  if (signal.si_code == kTrapPerf) {
    // The kernel's si_perf_data, for which glibc has no name.
    std::memcpy(&data, reinterpret_cast<const char*>(&signal.si_addr) + sizeof(void*), sizeof data);
    if (data == kSignature) return TrapSource::kPerfEvent;
  }
  const bool is_tick = signal.si_code == SI_TIMER && reinterpret_cast<uint64_t>(signal.si_ptr) == kSignature;
  return is_tick ? TrapSource::kTick : TrapSource::kProgram;
}

void PerfEvent::open(int tid) {
  const long fd = open_allowed_event(tid);
  fd_ = fd >= 0 ? move_out_of_the_way(fd) : -1;
  sees_kernel_ = perf_access == Access::kWithKernel;
  if (is_open()) kernel(SYS_ioctl, fd_, PERF_EVENT_IOC_ID, &id_);
}

bool PerfEvent::is_intact() const {
  uint64_t id = 0;
  return is_open() && kernel(SYS_ioctl, fd_, PERF_EVENT_IOC_ID, &id) == 0 && id == id_;
}

void PerfEvent::close() {
  if (is_intact()) kernel(SYS_close, fd_);
  fd_ = -1;
}

void PerfEvent::start(int64_t period_ns) const {
  set_period(period_ns);
  kernel(SYS_ioctl, fd_, PERF_EVENT_IOC_ENABLE, 0);
}

void PerfEvent::set_period(int64_t period_ns) const { kernel(SYS_ioctl, fd_, PERF_EVENT_IOC_PERIOD, &period_ns); }

void PerfEvent::stop() const {
  if (is_intact()) kernel(SYS_ioctl, fd_, PERF_EVENT_IOC_DISABLE, 0);
}

void TickTimer::start(int64_t interval_ns) {
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGTRAP;
  event.sigev_value.sival_ptr = reinterpret_cast<void*>(kSignature);
  event._sigev_un._tid = kernel(SYS_gettid);
  if (id_ < 0 && kernel(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &id_) != 0) return;
  const timespec interval = {interval_ns / 1'000'000'000, interval_ns % 1'000'000'000};
  const itimerspec setting = {interval, interval};
  kernel(SYS_timer_settime, id_, 0, &setting, nullptr);
}

void TickTimer::stop() {
  if (id_ >= 0) kernel(SYS_timer_delete, std::exchange(id_, -1));
}

}  // namespace dwell::agent
