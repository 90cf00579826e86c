#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "record/push/pusher.h"
#include "record/stack_keeper.h"
#include "symbolize/symbolize.h"

namespace dwell {

// Pushes a recording a period at a time. Naming and sending happen on a thread of its own, so a slow or absent server
// never holds up the recorder. Only the constructor throws.
class PeriodicPusher {
 public:
  PeriodicPusher(const PushOptions& options, std::chrono::nanoseconds period);
  PeriodicPusher(const PeriodicPusher&) = delete;
  PeriodicPusher& operator=(const PeriodicPusher&) = delete;
  ~PeriodicPusher();

  // Takes a copy of the profile's samples: call it each time before they are cleared.
  void collect(const Profile& profile, const SymbolizeOptions& files);
  void carry_stacks(StackCarrier& carrier) {
    for (Sample& sample : samples_) carrier.carry(sample.stack);
  }
  // As collect(), then waits up to `patience` for everything to be sent. Gives a line about what was not, or "".
  std::string finish(const Profile& profile, const SymbolizeOptions& files,
                     std::chrono::milliseconds patience = std::chrono::seconds(10));

 private:
  struct Period {
    Profile profile;
    SymbolizeOptions files;
  };

  void keep_samples(const Profile& profile);
  void end_period(const Profile& profile, const SymbolizeOptions& files);
  void send_periods();
  void stop();

  Pusher pusher_;
  std::chrono::nanoseconds period_;
  std::chrono::steady_clock::time_point period_start_ = std::chrono::steady_clock::now();
  std::vector<Sample> samples_;
  std::vector<int64_t> weights_;
  size_t metric_count_ = 0;
  int periods_ = 0;

  std::mutex mutex_;  // For all below.
  std::condition_variable changed_;
  std::deque<Period> waiting_;
  bool is_sending_ = false;
  bool is_stopping_ = false;
  int periods_sent_ = 0;
  std::string first_failure_;
  std::thread sender_;
};

}  // namespace dwell
