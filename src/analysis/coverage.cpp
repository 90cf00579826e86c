#include "analysis/coverage.h"

namespace dwell {

Coverage coverage_of(const Profile& profile) {
  // Formats that have no place for a stop reason still keep the frame.
  std::vector<bool> is_marked(profile.stacks().size());
  for (StackId node = 1; node < is_marked.size(); ++node) {
    const StackId parent = profile.stacks()[node].parent;
    is_marked[node] =
        parent == kNone ? profile.functions()[profile.function_of(node)].name == kIncompleteFrame : is_marked[parent];
  }
  std::vector<bool> is_unsampled;
  is_unsampled.reserve(profile.functions().size());
  for (const Function& function : profile.functions()) is_unsampled.push_back(function.name == "[unsampled]");

  Coverage coverage;
  for_each_cost(profile, {}, [&](const Sample& sample, const Cost& cost) {
    const bool lost_its_reason = sample.stop == StopReason::kRoot && is_marked[sample.stack];
    const StopReason stop = lost_its_reason ? StopReason::kCutByOtherTool : sample.stop;
    coverage.whole += cost;
    coverage.by_stop_reason[static_cast<size_t>(stop)] += cost;
    if (stop != StopReason::kRoot) coverage.incomplete += cost;
    if (sample.count != 0) coverage.sampled += cost;
    if (sample.waiting) coverage.waiting += cost;
    if (is_unsampled[profile.function_of(sample.stack)]) coverage.unsampled += cost;
  });
  return coverage;
}

}  // namespace dwell
