#pragma once

#include <map>
#include <vector>

#include "record/collector.h"

namespace dwell {

// Without privileges, a thread's clock says exactly how long it spent in the kernel, but not where. The kernel's tick
// says where, fairly, but only a few hundred times a second. This shares the first out among the second.
class TickLedger {
 public:
  void add_unlocated(ThreadId thread, int64_t ns);
  // `claim` is the length of the ticks that fell on this stack.
  void add_tick(const Sample& sample, int64_t claim);

  // Gives the waiting ticks their weights. At the end, time that no tick can fairly take goes under `label`.
  void settle(Collector& collector);
  void close(Collector& collector, std::string_view label);

 private:
  struct Tick {
    Sample sample;
    int64_t claim;
  };

  struct Account {
    int64_t unlocated = 0;
    std::vector<Tick> ticks;

    void pay(Collector& collector);
  };

  std::map<ThreadId, Account> by_thread_;
  // For threads with too few ticks to stand alone, as short ones have.
  Account common_;
};

}  // namespace dwell
