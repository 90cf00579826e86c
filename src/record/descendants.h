#pragma once

#include <algorithm>
#include <cstdio>
#include <utility>

#include "record/clock.h"
#include "record/signal_relay.h"

namespace dwell {

// A program that daemonizes does its work after it has ended. This calls `turn` while `has_descendants`, until they
// have all been idle for a second. Returns whether there was anything to follow.
template <typename HasDescendants, typename LastActive, typename Turn>
bool follow_descendants(const SignalRelay& signals, const HasDescendants& has_descendants,
                        const LastActive& last_active_ns, const Turn& turn) {
  constexpr int64_t kIdleLimit = kSecond;
  const int64_t ended_ns = now_ns();
  bool followed = false;
  bool told = false;
  while (!signals.was_asked_to_stop() && has_descendants() &&
         now_ns() - std::max(ended_ns, last_active_ns()) < kIdleLimit) {
    if (now_ns() - ended_ns > 2 * kIdleLimit && !std::exchange(told, true)) {
      std::fputs("dwell: the program has ended, but its children are still working; Ctrl-C ends the recording\n",
                 stderr);
    }
    turn();
    followed = true;
  }
  return followed;
}

}  // namespace dwell
