#include "record/push/periodic_pusher.h"

#include <fmt/core.h>
#include <pthread.h>

#include <csignal>

#include "analysis/merge.h"
#include "formats/sample_table.h"

namespace dwell {
namespace {

// Beyond this the oldest is given up, so that memory does not grow while a server is away.
constexpr size_t kMostWaitingPeriods = 4;

}  // namespace

PeriodicPusher::PeriodicPusher(const PushOptions& options, std::chrono::nanoseconds period)
    : pusher_(options), period_(period) {}

PeriodicPusher::~PeriodicPusher() { stop(); }

void PeriodicPusher::keep_samples(const Profile& profile) {
  widen_weights(weights_, samples_.size(), std::exchange(metric_count_, profile.metrics.size()),
                profile.metrics.size());
  samples_.insert(samples_.end(), profile.samples.begin(), profile.samples.end());
  weights_.insert(weights_.end(), profile.weight_table.begin(), profile.weight_table.end());
}

void PeriodicPusher::collect(const Profile& profile, const SymbolizeOptions& files) {
  keep_samples(profile);
  if (std::chrono::steady_clock::now() - period_start_ >= period_) end_period(profile, files);
}

void PeriodicPusher::end_period(const Profile& profile, const SymbolizeOptions& files) {
  const auto now = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds length = now - std::exchange(period_start_, now);
  if (samples_.empty()) return;
  Period period = {copy_profile(profile), files};
  period.profile.samples = std::exchange(samples_, {});
  period.profile.weight_table = std::exchange(weights_, {});
  period.profile.recording.duration_ns = length.count();
  period.profile.recording.start_unix_ns = (std::chrono::system_clock::now().time_since_epoch() - length).count();
  ++periods_;

  const std::lock_guard lock(mutex_);
  if (waiting_.size() == kMostWaitingPeriods) waiting_.pop_front();
  waiting_.push_back(std::move(period));
  changed_.notify_all();
  if (sender_.joinable()) return;
  // The thread starts only now, after the program has been forked, and takes none of the recorder's signals.
  sigset_t most;
  sigset_t before;
  sigfillset(&most);
  for (const int fault : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP}) sigdelset(&most, fault);
  pthread_sigmask(SIG_BLOCK, &most, &before);
  sender_ = std::thread([this] { send_periods(); });
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void PeriodicPusher::send_periods() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_stopping_ || !waiting_.empty(); });
    if (is_stopping_) return;
    Period period = std::move(waiting_.front());
    waiting_.pop_front();
    is_sending_ = true;
    lock.unlock();
    std::string failure;
    try {
      replace_locations(period.profile, name_addresses(period.profile, period.files));
      pusher_.push(std::move(period.profile));
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    is_sending_ = false;
    if (failure.empty()) ++periods_sent_;
    if (first_failure_.empty()) first_failure_ = failure;
    changed_.notify_all();
  }
}

void PeriodicPusher::stop() {
  pusher_.cancel();
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
    changed_.notify_all();
  }
  if (sender_.joinable()) sender_.join();
}

std::string PeriodicPusher::finish(const Profile& profile, const SymbolizeOptions& files,
                                   std::chrono::milliseconds patience) {
  keep_samples(profile);
  end_period(profile, files);
  std::string failure;
  {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, patience, [&] { return waiting_.empty() && !is_sending_; });
    failure = first_failure_.empty() ? "the server did not answer in time" : first_failure_;
  }
  stop();
  if (periods_sent_ == periods_) return "";
  return fmt::format("{} of {} periods were not pushed, but are in the file: {}", periods_ - periods_sent_, periods_,
                     failure);
}

}  // namespace dwell
