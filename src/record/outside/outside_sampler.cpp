#include "record/outside/outside_sampler.h"

#include <algorithm>

#include "record/clock.h"

namespace dwell {
namespace {

// A thread that has not run for this long is looked at less often, if there are many such.
constexpr int64_t kIdleAfter = 500 * kMillisecond;
constexpr int64_t kGapPerIdleThread = 100'000;
constexpr int64_t kPendingPoll = 50'000;

}  // namespace

OutsideSampler::OutsideSampler(std::unique_ptr<TargetFinder> finder, Collector& collector, const RecordOptions& options)
    : finder_(std::move(finder)),
      shared_(new ThreadTrack::Shared{collector, options.mode == "wall"}),
      rate_hz_(options.rate_hz),
      random_(now_ns()) {
  if (shared_->wall_clock) collector.profile().metrics = {{"wall", Unit::kNanoseconds}};
}

// It starts fast, so that a short run has a profile.
int64_t OutsideSampler::mean_gap() const {
  return rate_hz_ ? static_cast<int64_t>(kSecond / *rate_hz_) : std::min(kMillisecond, 200'000 + 4000 * rounds_);
}

int64_t OutsideSampler::idle_gap() const { return kGapPerIdleThread * idle_.size(); }

void OutsideSampler::look_at_first(Tracks& tracks) {
  ThreadTrack& track = tracks.front();
  const Sighting sighting = track.look();
  last_active_ns_ = std::max(last_active_ns_, track.last_active_ns());
  if (sighting == Sighting::kGone) {
    track.release();
    return tracks.pop_front();
  }
  // A long stretch is cut up, so that filters by time and the timeline can place it.
  track.release(std::max(10 * kMillisecond, 4 * idle_gap()));
  const bool is_idle = sighting != Sighting::kMissed && track.last_look_ns() - track.last_active_ns() > kIdleAfter;
  Tracks& destination = sighting == Sighting::kPending ? pending_ : is_idle ? idle_ : active_;
  destination.splice(destination.end(), tracks, tracks.begin());
}

void OutsideSampler::run_round() {
  const int64_t started = now_ns();
  const int64_t gap = shared_->mean_gap_ns = mean_gap();
  for (FoundThread& found : finder_->new_threads()) active_.emplace_back(std::move(found), *shared_);
  const size_t active_count = active_.size();
  const int64_t idle_due = started - idle_gap() + gap;
  for (size_t count = idle_.size(); count > 0 && idle_.front().last_look_ns() <= idle_due; --count)
    look_at_first(idle_);
  for (size_t count = active_count; count > 0; --count) look_at_first(active_);
  finder_->end_round();

  // Rounds that are missed stay missed: catching up would heap samples on whatever runs next.
  if (rounds_++ > 0) skipped_rounds_ += (started - next_round_ns_) / gap;
  const int64_t rest = (now_ns() - started) * 2;
  next_round_ns_ = started + std::max(gap / 2 + random_.below(gap), rest);
}

int64_t OutsideSampler::step() {
  for (size_t count = pending_.size(); count > 0; --count) look_at_first(pending_);
  if (now_ns() >= next_round_ns_) run_round();
  return pending_.empty() ? next_round_ns_ : std::min(next_round_ns_, now_ns() + kPendingPoll);
}

void OutsideSampler::settle() {
  Recording& recording = shared_->collector.profile().recording;
  if (recording.sampler.empty()) recording.sampler = "looks from outside";
  for (Tracks* tracks : {&active_, &idle_, &pending_}) {
    for (ThreadTrack& track : *tracks) track.release();
  }
  shared_->ledger.settle(shared_->collector);
}

void OutsideSampler::close() {
  // One last look, as an idle thread may not have had one for a while.
  for (size_t count = idle_.size(); count > 0; --count) look_at_first(idle_);
  finder_->end_round();
  settle();
  for (Tracks* tracks : {&active_, &idle_, &pending_}) tracks->clear();
  shared_->ledger.close(shared_->collector, "[unsampled]");
  if (skipped_rounds_ * 4 > rounds_ && skipped_rounds_ > 100) {
    shared_->collector.add_note(
        fmt::format("The machine was busy: dwell skipped {}% of its samples, and weighted the rest.",
                    100 * skipped_rounds_ / (skipped_rounds_ + rounds_)));
  }
}

}  // namespace dwell
