#include "agent/linux/regions/pause.h"

#include <atomic>

#include "agent/linux/kernel.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

// While recording runs, the length of all pauses. During one, the complement of the time at which the clock stands.
constinit std::atomic<int64_t> pause_state = 0;
constinit std::atomic<bool> is_switching = false;

bool clock_stands() { return pause_state < 0; }

}  // namespace

int64_t unpaused_time(int64_t monotonic_ns) {
  const int64_t state = pause_state.load(std::memory_order_relaxed);
  return state < 0 ? ~state : monotonic_ns - state;
}

// A signal handler may call this, so it never waits: whoever is switching also does what others have asked meanwhile.
void pause_recording(bool paused) {
  process.paused = paused;
  while (process.paused != clock_stands() && !is_switching.exchange(true)) {
    if (const bool pauses = process.paused; pauses != clock_stands()) {
      if (on_pause != nullptr) on_pause(pauses);
      const int64_t now = read_clock(CLOCK_MONOTONIC);
      pause_state = pauses ? ~unpaused_time(now) : now - unpaused_time(now);
    }
    is_switching = false;
  }
}

}  // namespace dwell::agent
