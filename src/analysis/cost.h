#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "profile/profile.h"

namespace dwell {

// Standard deviations in a 95% margin, which is what every margin in dwell is.
inline constexpr double kMarginDeviations = 1.96;

// A sum of sample weights that knows its own sampling error.
struct Cost {
  int64_t weight = 0;
  uint64_t samples = 0;  // The random observations behind it.
  double variance = 0;   // Of `weight`; 0 for what was measured outright.

  Cost& operator+=(const Cost& other) {
    weight += other.weight;
    samples += other.samples;
    variance += other.variance;
    return *this;
  }
};

struct SelfAndTotal {
  Cost self;
  Cost total;
};

// What an analysis counts. The default is every sample, in the profile's chosen metric.
struct Selection {
  std::function<bool(const Sample&)> keep;
  std::optional<size_t> metric;
};

// Calls `visit(sample, cost)` for each selected sample that weighs something.
template <typename Visit>
void for_each_cost(const Profile& profile, const Selection& selection, Visit visit) {
  const size_t metric = selection.metric.value_or(profile.metric);
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    const int64_t weight = profile.weights(index)[metric];
    if (weight == 0 || (selection.keep && !selection.keep(sample))) continue;
    const double variance = sample.count == 0 ? 0 : static_cast<double>(weight) * weight / sample.count;
    visit(sample, Cost{weight, sample.count, variance});
  }
}

Cost whole_cost(const Profile& profile, const Selection& selection = {});

// The part of `whole` that has this weight, for a cost whose own samples are not known.
Cost portion(const Cost& whole, int64_t weight);

// From 0 to 1.
double share(const Cost& part, const Cost& whole);
// The sampling error of share(), also from 0 to 1.
double share_margin(const Cost& part, const Cost& whole);
// The largest margin that a share of `whole` can have, which is that of one half.
double widest_margin(const Cost& whole);

}  // namespace dwell
