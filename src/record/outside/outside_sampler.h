#pragma once

#include <list>

#include "agent/random.h"
#include "record/outside/thread_track.h"
#include "record/record.h"

namespace dwell {

// Samples processes from outside, by looking at each of their threads in turn. Its owner's loop calls step().
class OutsideSampler {
 public:
  OutsideSampler(std::unique_ptr<TargetFinder> finder, Collector& collector, const RecordOptions& options);

  TargetFinder& finder() { return *finder_; }
  // Does what is due, and returns when to be called again, on CLOCK_MONOTONIC.
  int64_t step();

  bool has_threads() const { return !active_.empty() || !idle_.empty() || !pending_.empty(); }
  // When any thread was last seen to have run; 0 if none has.
  int64_t last_active_ns() const { return last_active_ns_; }
  int64_t cpu_ns() const { return shared_->cpu_ns; }

  // Call these before the collector's flush, and at the end.
  void settle();
  void close();

 private:
  using Tracks = std::list<ThreadTrack>;

  int64_t mean_gap() const;
  int64_t idle_gap() const;
  void look_at_first(Tracks& tracks);
  void run_round();

  std::unique_ptr<TargetFinder> finder_;
  std::unique_ptr<ThreadTrack::Shared> shared_;
  std::optional<double> rate_hz_;
  agent::Random random_;
  // Each is in the order of the last look.
  Tracks active_;
  Tracks idle_;
  Tracks pending_;
  int64_t next_round_ns_ = 0;
  int64_t last_active_ns_ = 0;
  int64_t rounds_ = 0;
  int64_t skipped_rounds_ = 0;
};

}  // namespace dwell
