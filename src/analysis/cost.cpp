#include "analysis/cost.h"

#include <algorithm>
#include <cmath>

namespace dwell {

Cost whole_cost(const Profile& profile, const Selection& selection) {
  Cost whole;
  for_each_cost(profile, selection, [&](const Sample&, const Cost& cost) { whole += cost; });
  return whole;
}

Cost portion(const Cost& whole, int64_t weight) {
  if (weight < 0) return {};
  const double fraction = share({weight}, whole);
  if (weight >= whole.weight || fraction >= 1) return {weight, whole.samples, whole.variance};
  return {weight, static_cast<uint64_t>(fraction * whole.samples), fraction * whole.variance};
}

double share(const Cost& part, const Cost& whole) {
  return whole.weight == 0 ? 0 : static_cast<double>(part.weight) / whole.weight;
}

double share_margin(const Cost& part, const Cost& whole) {
  const bool measured_outright = part.variance == 0 && part.weight != 0;
  if (whole.variance == 0 || measured_outright) return 0;
  // The variance of a ratio of sums. As in Agresti and Coull's interval, each side gains two samples, so that seeing
  // none or all of a few samples does not pass for certainty.
  const double typical = std::sqrt(whole.variance / std::max<uint64_t>(whole.samples, 1));
  const double padded_whole = whole.weight + 4 * typical;
  const double fraction = (part.weight + 2 * typical) / padded_whole;
  const double inside = part.variance + 2 * typical * typical;
  const double outside = std::max(whole.variance - part.variance, 0.0) + 2 * typical * typical;
  const double variance = (1 - fraction) * (1 - fraction) * inside + fraction * fraction * outside;
  return kMarginDeviations * std::sqrt(variance) / padded_whole;
}

double widest_margin(const Cost& whole) {
  return share_margin({whole.weight / 2, whole.samples / 2, whole.variance / 2}, whole);
}

}  // namespace dwell
