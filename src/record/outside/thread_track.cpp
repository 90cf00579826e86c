#include "record/outside/thread_track.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "record/clock.h"

namespace dwell {

ThreadTrack::ThreadTrack(FoundThread found, Shared& shared)
    : shared_(shared),
      process_(std::move(found.process)),
      thread_(std::move(found.thread)),
      walker_(*process_, shared.rules, shared.collector),
      cpu_ns_(thread_->cpu_ns()),
      busy_ns_(thread_->busy_ns()),
      last_look_ns_(now_ns()) {}

unwind::Stack ThreadTrack::walk(const unwind::Registers& registers) {
  const size_t shared_with_builder = stack_.unchanged;
  const ThreadWalker::Result walked = walker_.walk(registers);
  stack_ = walked.shown;
  stack_.unchanged = std::min(stack_.unchanged, shared_with_builder);
  return walked.native;
}

void ThreadTrack::identify(int64_t now) {
  Collector& collector = shared_.collector;
  const Profile& profile = collector.profile();
  const ProcessId process = collector.find_or_add_process(process_->pid(), process_->name());
  if (id_ == kNone || profile.threads[id_].process != process) {
    id_ = collector.add_thread(process, thread_->id(), {});
  } else if (now - named_ns_ < 100 * kMillisecond) {
    return;
  }
  named_ns_ = now;
  if (std::string name = thread_->name(); !name.empty()) collector.profile().threads[id_].name = valid_utf8(name);
}

Sample ThreadTrack::latest_sample(int64_t now) {
  Collector& collector = shared_.collector;
  identify(now);
  builder_.begin(collector.profile(), stack_.unchanged, stack_.stop);
  for (const unwind::Frame& frame : stack_.frames.subspan(stack_.unchanged)) {
    builder_.add_callee(collector.profile(), walker_.locate(frame));
  }
  stack_.unchanged = stack_.frames.size();
  return {.stack = builder_.stack(), .thread = id_, .time = collector.elapsed(now), .stop = stack_.stop};
}

// The time between two looks is split evenly between what they saw. But a look is often late because the thread has
// taken dwell's processor, so after a long gap the thread's own clock says how much of it was running.
int64_t ThreadTrack::earlier_part(int64_t interval, bool is_waiting) const {
  if (!held_) return 0;
  if (held_->waiting == is_waiting || interval < 2 * shared_.mean_gap_ns) return interval / 2;
  const int64_t running = std::clamp<int64_t>(thread_->busy_ns() - busy_ns_, 0, interval);
  return held_->waiting ? interval - running : running;
}

void ThreadTrack::add_wall_time(Sighting sighting, int64_t now) {
  const int64_t interval = now - last_look_ns_;
  std::optional<Sample> seen = held_;
  if (sighting == Sighting::kRunning || sighting == Sighting::kWaiting) seen = latest_sample(now);
  if (!seen) return;
  if (sighting != Sighting::kUnchanged) seen->waiting = sighting != Sighting::kRunning;

  if (held_ && held_->stack == seen->stack && held_->waiting == seen->waiting && held_->thread == seen->thread) {
    if (held_->count++ == 0) held_->time = shared_.collector.elapsed(now);
    held_ns_ += interval;
    return;
  }
  const int64_t earlier = earlier_part(interval, seen->waiting);
  held_ns_ += earlier;
  release();
  held_ = seen;
  held_->time = shared_.collector.elapsed(now);
  held_->count = 1;
  held_ns_ = interval - earlier;
}

void ThreadTrack::release(int64_t longest_ns) {
  if (!held_ || held_ns_ <= longest_ns) return;
  shared_.collector.add_time(*held_, std::exchange(held_ns_, 0));
  held_->count = 0;
}

// The time that a look stands for. That which the look itself takes is left out, or deep stacks would gain by it. A
// thread also seems to run while it waits for a processor, so code that runs in a crowd must be scaled down.
int64_t ThreadTrack::claim() const {
  const int64_t interval = look_began_ns_ - last_look_ns_;
  const int64_t busy = thread_->busy_ns() - busy_ns_;
  if (busy <= 0) return interval;
  return std::llround(1.0 * std::max(interval, busy) * (thread_->cpu_ns() - cpu_ns_) / busy);
}

// The thread's clock says how much it ran, and the looks that found it running say where.
void ThreadTrack::add_cpu_time(Sighting sighting, int64_t now) {
  if (sighting == Sighting::kRunning) shared_.ledger.add_tick(latest_sample(now), claim());
  if (thread_->cpu_ns() == cpu_ns_) return;
  identify(now);
  shared_.ledger.add_unlocated(id_, thread_->cpu_ns() - cpu_ns_);
}

void ThreadTrack::carry_stacks(StackCarrier& carrier) {
  builder_.carry(carrier);
  if (held_) carrier.carry(held_->stack);
}

Sighting ThreadTrack::look() {
  if (!is_pending_) look_began_ns_ = now_ns();
  const Sighting sighting =
      thread_->look(shared_.wall_clock, [this](const auto& registers) { return walk(registers); });
  is_pending_ = sighting == Sighting::kPending;
  if (sighting == Sighting::kGone || sighting == Sighting::kPending || sighting == Sighting::kMissed) return sighting;
  const int64_t now = now_ns();
  shared_.wall_clock ? add_wall_time(sighting, now) : add_cpu_time(sighting, now);
  if (thread_->cpu_ns() != cpu_ns_ || sighting == Sighting::kRunning) last_active_ns_ = now;
  shared_.cpu_ns += thread_->cpu_ns() - cpu_ns_;
  cpu_ns_ = thread_->cpu_ns();
  busy_ns_ = thread_->busy_ns();
  last_look_ns_ = now;
  return sighting;
}

}  // namespace dwell
