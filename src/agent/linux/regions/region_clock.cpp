#include "agent/linux/regions/region_clock.h"

#include <algorithm>
#include <utility>

#include "agent/linux/kernel.h"
#include "agent/linux/regions/pause.h"

namespace dwell::agent {
namespace {

// Through the C library, as that needs no system call.
int64_t monotonic_now() {
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

// The thread's clock costs a system call. Just after one, the thread cannot have been off its processor for long.
int64_t RegionClock::thread_cpu_at(int64_t monotonic_ns) {
  constexpr int64_t kLongestEstimate = 20'000;
  if (monotonic_ns - asked_at_ns_ > kLongestEstimate) {
    asked_at_ns_ = monotonic_ns;
    asked_cpu_ns_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  }
  return asked_cpu_ns_ + (monotonic_ns - asked_at_ns_);
}

void RegionClock::restart(wire::RegionsHeader& header) {
  *this = {};
  header.monotonic_ns = monotonic_now();
  header.thread_cpu_ns = thread_cpu_at(header.monotonic_ns);
  unpaused_ns_ = unpaused_time(header.monotonic_ns);
  ticks_ = wire::read_ticks();
}

void RegionClock::advance(wire::RegionsHeader& header, uint64_t allocated) {
  const auto step = [](auto& reading, auto now) -> int64_t {
    return now > reading ? now - std::exchange(reading, now) : 0;
  };
  const int64_t now = monotonic_now();
  const int64_t ticks = step(ticks_, wire::read_ticks());
  const int64_t elapsed = step(header.monotonic_ns, now);
  const int64_t unpaused = step(unpaused_ns_, unpaused_time(now));
  const int64_t cpu = step(header.thread_cpu_ns, thread_cpu_at(now));
  const int64_t bytes = allocated_ == 0 ? (allocated_ = allocated, 0) : step(allocated_, allocated);

  // Only where another thread has paused or resumed does an interval lie partly in a pause.
  const auto recorded = [&](int64_t amount) -> int64_t {
    return unpaused >= elapsed ? amount : static_cast<double>(amount) * unpaused / elapsed;
  };
  header.clocks.add_interval({}, {unpaused, recorded(cpu), recorded(ticks), recorded(bytes)});
}

int64_t RegionClock::ns_since_advance() const { return unpaused_time(monotonic_now()) - unpaused_ns_; }

}  // namespace dwell::agent
