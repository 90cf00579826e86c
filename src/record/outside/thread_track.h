#pragma once

#include <optional>

#include "record/outside/thread_walker.h"
#include "record/stack_builder.h"
#include "record/tick_ledger.h"

namespace dwell {

// Turns looks at one thread into samples.
class ThreadTrack {
 public:
  struct Shared {
    Collector& collector;
    bool wall_clock;
    TickLedger ledger;
    unwind::RuleCache rules;
    int64_t cpu_ns = 0;
    int64_t mean_gap_ns = 0;
  };

  ThreadTrack(FoundThread found, Shared& shared);

  Sighting look();
  // Gives up the time that it holds, if it has held it for `longest_ns`.
  void release(int64_t longest_ns = 0);

  int64_t last_look_ns() const { return last_look_ns_; }
  int64_t last_active_ns() const { return last_active_ns_; }

 private:
  unwind::Stack walk(const unwind::Registers& registers);
  void identify(int64_t now);
  Sample latest_sample(int64_t now);
  int64_t earlier_part(int64_t interval, bool is_waiting) const;
  void add_wall_time(Sighting sighting, int64_t now);
  int64_t claim() const;
  void add_cpu_time(Sighting sighting, int64_t now);
  void carry_stacks(StackCarrier& carrier);

  Shared& shared_;
  std::shared_ptr<TargetProcess> process_;
  std::unique_ptr<TargetThread> thread_;
  ThreadId id_ = kNone;
  int64_t named_ns_ = 0;

  ThreadWalker walker_;
  // The latest walk, with `unchanged` counted against what `builder_` holds.
  unwind::Stack stack_;
  StackBuilder builder_;

  int64_t cpu_ns_;
  int64_t busy_ns_;
  int64_t last_look_ns_;
  int64_t look_began_ns_ = 0;
  bool is_pending_ = false;
  int64_t last_active_ns_ = 0;
  // In wall-clock mode, what the thread was last seen doing, and for how long.
  std::optional<Sample> held_;
  int64_t held_ns_ = 0;
  StackKeeper keeper_ = shared_.collector.keep_stacks([this](StackCarrier& carrier) { carry_stacks(carrier); });
};

}  // namespace dwell
