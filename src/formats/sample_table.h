#pragma once

// For readers that learn of threads and metrics only as the samples go by.

#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// Weights are whole numbers, so counts with fractions are scaled.
inline constexpr int64_t kMillion = 1'000'000;
inline constexpr std::string_view kMillionthsNote = "The weights have decimal points, so they are shown in millionths.";

struct ScaledUnit {
  Unit unit = Unit::kCount;
  int64_t scale = 1;
};

// "milliseconds" is a million nanoseconds, and so on. Any other name is a count.
ScaledUnit unit_named(std::string_view name);

// These throw Error if the result is negative or too large.
int64_t scaled_weight(int64_t value, int64_t scale);
int64_t rounded_weight(double value);
void add_weight(int64_t& total, int64_t weight);

// Gives equal threads one id, and equal processes too.
class ThreadTable {
 public:
  explicit ThreadTable(Profile& profile) : profile_(profile) {}

  ThreadId add(const Process& process, int64_t tid, std::string_view name);

 private:
  Profile& profile_;
  std::map<std::tuple<int64_t, std::string, std::string>, ProcessId> processes_;
  std::map<std::tuple<ProcessId, int64_t, std::string>, ThreadId> threads_;
};

// Throws Error if there are more than the limit.
void check_metric_count(size_t count);

// Widens a table of weights from `before` columns to `after`, with zeros. Throws Error past the limit on metrics.
void widen_weights(std::vector<int64_t>& weights, size_t rows, size_t before, size_t after);

// Sets the weight of the profile's last sample in one metric, and adds the metric if it is new.
void set_last_weight(Profile& profile, const Metric& metric, int64_t weight);

// Adds a sample that weighs nothing.
void add_blank_sample(Profile& profile, const Sample& sample);

// Makes the samples' times count from the first, and notes the duration.
void start_times_at_zero(Profile& profile);

}  // namespace dwell
