#include "formats/sample_table.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "formats/limits.h"

namespace dwell {

ScaledUnit unit_named(std::string_view name) {
  static constexpr std::pair<std::string_view, ScaledUnit> kUnits[] = {
      {"nanoseconds", {Unit::kNanoseconds, 1}},
      {"ns", {Unit::kNanoseconds, 1}},
      {"microseconds", {Unit::kNanoseconds, 1000}},
      {"us", {Unit::kNanoseconds, 1000}},
      {"\u00b5s", {Unit::kNanoseconds, 1000}},
      {"\u03bcs", {Unit::kNanoseconds, 1000}},
      {"milliseconds", {Unit::kNanoseconds, 1'000'000}},
      {"ms", {Unit::kNanoseconds, 1'000'000}},
      {"seconds", {Unit::kNanoseconds, 1'000'000'000}},
      {"s", {Unit::kNanoseconds, 1'000'000'000}},
      {"min", {Unit::kNanoseconds, 60'000'000'000}},
      {"h", {Unit::kNanoseconds, 3'600'000'000'000}},
      {"bytes", {Unit::kBytes, 1}},
      {"kilobytes", {Unit::kBytes, 1 << 10}},
      {"megabytes", {Unit::kBytes, 1 << 20}},
  };
  for (const auto& [known, unit] : kUnits) {
    if (known == name) return unit;
  }
  return {};
}

int64_t scaled_weight(int64_t value, int64_t scale) {
  if (value < 0 || scale < 0)
    fail("it has a negative weight, as a difference of profiles does; use dwell diff for that");
  if (__builtin_mul_overflow(value, scale, &value)) fail("it has a weight over the limit of 2^63");
  return value;
}

int64_t rounded_weight(double value) {
  if (!(std::abs(value) < 0x1p63)) fail("it has a weight over the limit of 2^63");
  return scaled_weight(std::llround(value), 1);
}

void add_weight(int64_t& total, int64_t weight) {
  if (__builtin_add_overflow(total, weight, &total)) fail("its total weight is over the limit of 2^63");
}

ThreadId ThreadTable::add(const Process& process, int64_t tid, std::string_view name) {
  ProcessId process_id = kNone;
  if (process.pid != 0 || !process.name.empty() || !process.origin.empty()) {
    const auto [entry, is_new] =
        processes_.try_emplace({process.pid, process.name, process.origin}, profile_.processes.size());
    if (is_new) profile_.processes.push_back(process);
    process_id = entry->second;
  }
  if (process_id == kNone && tid == 0 && name.empty()) return kNone;
  const auto [entry, is_new] = threads_.try_emplace({process_id, tid, std::string(name)}, profile_.threads.size());
  if (is_new) profile_.threads.push_back({process_id, tid, std::string(name)});
  return entry->second;
}

void check_metric_count(size_t count) {
  if (count > kMaxMetrics) fail("it has over {} metrics, which is the limit", kMaxMetrics);
}

void widen_weights(std::vector<int64_t>& weights, size_t rows, size_t before, size_t after) {
  check_metric_count(after);
  if (after == before) return;
  std::vector<int64_t> wider(rows * after);
  for (size_t row = 0; row < rows; ++row)
    std::copy_n(weights.begin() + row * before, before, wider.begin() + row * after);
  weights = std::move(wider);
}

void set_last_weight(Profile& profile, const Metric& metric, int64_t weight) {
  const size_t column = std::ranges::find(profile.metrics, metric) - profile.metrics.begin();
  if (column == profile.metrics.size()) {
    widen_weights(profile.weight_table, profile.samples.size(), column, column + 1);
    profile.metrics.push_back(metric);
  }
  profile.weight_table[(profile.samples.size() - 1) * profile.metrics.size() + column] = weight;
}

void add_blank_sample(Profile& profile, const Sample& sample) {
  profile.samples.push_back(sample);
  profile.weight_table.resize(profile.samples.size() * profile.metrics.size());
}

void start_times_at_zero(Profile& profile) {
  int64_t first = INT64_MAX;
  for (const Sample& sample : profile.samples) {
    if (sample.time != kNoTime) first = std::min(first, sample.time);
  }
  for (Sample& sample : profile.samples) {
    if (sample.time == kNoTime) continue;
    sample.time -= first;
    profile.recording.duration_ns = std::max(profile.recording.duration_ns, sample.time);
  }
}

}  // namespace dwell
