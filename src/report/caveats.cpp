#include "report/caveats.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/coverage.h"
#include "analysis/edge_graph.h"
#include "report/numbers.h"

namespace dwell {
namespace {

constexpr double kSmallLoss = 0.01;
constexpr double kWaitingCpuShare = 0.4;
// Less than this is within what starting a process on a busy machine takes.
constexpr int64_t kNoticeableWaitNs = 40'000'000;

std::string incomplete_stacks(const Coverage& coverage) {
  std::vector<StopReason> reasons;
  for (int reason = 1; reason < kStopReasonCount; ++reason) {
    if (coverage.by_stop_reason[reason].weight != 0) reasons.push_back(static_cast<StopReason>(reason));
  }
  const auto cost = [&](StopReason reason) { return coverage.by_stop_reason[static_cast<size_t>(reason)]; };
  std::ranges::stable_sort(reasons, std::greater(), [&](StopReason reason) { return cost(reason).weight; });
  std::string text =
      fmt::format("Incomplete stacks: {}, ending", format_share(share(coverage.incomplete, coverage.whole)));
  for (const StopReason reason : reasons) {
    text += fmt::format("{} {}", reason == reasons.front() ? "" : ",", describe(reason));
    if (reasons.size() > 1) text += fmt::format(" ({})", format_share(share(cost(reason), coverage.whole)));
  }
  return text + ".";
}

}  // namespace

Caveats sorted_caveats(const Profile& profile) {
  const Recording& recording = profile.recording;
  const Coverage coverage = coverage_of(profile);
  Caveats found = {recording.notes};
  std::vector<std::string>& sentences = found.warnings;
  const auto list_for = [&](const Cost& loss) -> auto& {
    return share(loss, coverage.whole) < kSmallLoss ? found.small_losses : sentences;
  };
  if (recording.cut_short) sentences.emplace_back("The file is cut short: this is the part that could be read.");
  if (recording.dropped_samples != 0) {
    sentences.push_back(
        fmt::format("Dropped while recording: {}.", format_counted(recording.dropped_samples, "sample")));
  }
  if (coverage.incomplete.weight != 0) list_for(coverage.incomplete).push_back(incomplete_stacks(coverage));
  if (coverage.unsampled.weight != 0) {
    list_for(coverage.unsampled)
        .push_back(fmt::format("No sample covers {} ({}), shown as [unsampled].",
                               format_amount(coverage.unsampled.weight, profile.unit()),
                               format_share(share(coverage.unsampled, coverage.whole))));
  }
  if (splits_by_calls(profile) && coverage.whole.weight != 0) {
    sentences.emplace_back("Totals are estimates: the file has no stacks, so a function's cost is split by its calls.");
  }
  return found;
}

std::vector<std::string> caveats(const Profile& profile) {
  auto [sentences, small_losses] = sorted_caveats(profile);
  sentences.insert(sentences.end(), small_losses.begin(), small_losses.end());
  return sentences;
}

std::string why_empty(const Profile& profile) {
  const Recording& recording = profile.recording;
  for (size_t metric = 0; metric < profile.metrics.size(); ++metric) {
    if (whole_cost(profile, {.metric = metric}).weight == 0) continue;
    return fmt::format("Nothing in the profile has any '{}'. --metric {} has some.",
                       profile.metrics[profile.metric].name, profile.metrics[metric].name);
  }
  if (!recording.notes.empty() || recording.cut_short || recording.dropped_samples != 0) {
    return "The profile is empty, for the reason above.";
  }
  if (recording.mode == "alloc") return "The profile is empty: the program allocated too little to be sampled.";
  if (recording.duration_ns == 0) return "The profile is empty: the file holds no samples.";
  const std::string duration = format_amount(recording.duration_ns, Unit::kNanoseconds);
  if (recording.cpu_ns == 0) return fmt::format("The profile is empty: no sample was taken in {}.", duration);
  return fmt::format("The profile is empty: the program used {} of CPU in {}, and no sample fell in that.",
                     format_amount(recording.cpu_ns, Unit::kNanoseconds), duration);
}

bool mostly_waits(const Profile& profile) {
  const Recording& recording = profile.recording;
  const bool cpu_is_known = recording.cpu_ns != 0 || profile.samples.empty();
  return recording.mode == "cpu" && cpu_is_known && recording.cpu_ns < kWaitingCpuShare * recording.duration_ns &&
         (recording.duration_ns - recording.cpu_ns) / std::max(recording.runs, 1U) > kNoticeableWaitNs;
}

}  // namespace dwell
