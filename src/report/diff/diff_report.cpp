#include "report/diff/diff_report.h"

#include <algorithm>
#include <cmath>

#include "analysis/functions.h"
#include "analysis/matching.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"

namespace dwell {
namespace {

// Time that was measured outright has no sampling error, but is never the same twice.
constexpr double kLeastTimeChange = 0.002;

}  // namespace

DiffReport::DiffReport(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
                       const std::string& new_path)
    : paired(pair_profiles(old_profile, old_path, new_profile, new_path)),
      diff(compare_sides(paired)),
      sides{{{old_path, describe_measurement(old_profile)}, {new_path, describe_measurement(new_profile)}}},
      metric(old_profile.metrics[old_profile.metric].name),
      warnings(paired.recording.notes) {
  for (const auto& [label, profile] : {std::pair("Old", &old_profile), std::pair("New", &new_profile)}) {
    std::vector<std::string> sentences = sorted_caveats(*profile).warnings;
    if (whole_cost(*profile).weight == 0) sentences.push_back(why_empty(*profile));
    for (const std::string& sentence : sentences) warnings.push_back(fmt::format("{}: {}", label, sentence));
  }
}

std::pair<std::vector<const FunctionChange*>, size_t> DiffReport::changes(bool grown) const {
  const double least =
      paired.unit() == Unit::kNanoseconds && limit != 0 ? kLeastTimeChange * diff.whole.before.weight : 0;
  std::vector<const FunctionChange*> found;
  for (const FunctionChange& change : diff.functions) {
    const int64_t delta = change.self.delta();
    if (change.self.beyond_noise && (delta > 0) == grown && std::abs(delta) >= least) found.push_back(&change);
  }
  const size_t count = found.size();
  if (limit != 0) found.resize(std::min(count, limit));
  return {found, count};
}

std::string_view DiffReport::direction(bool grown) const {
  if (paired.unit() == Unit::kNanoseconds) return grown ? "Slower" : "Faster";
  return grown ? "Grew" : "Shrank";
}

std::string DiffReport::amount(double weight) const { return format_amount(weight, paired.unit()); }

std::string DiffReport::signed_amount(int64_t delta) const { return (delta > 0 ? "+" : "") + amount(delta); }

std::string DiffReport::margin(const Change& change) const {
  return change.margin == 0 ? "" : "±" + amount(std::ceil(change.margin));
}

std::string DiffReport::ratio(const Change& change) {
  if (change.delta() == 0) return "";
  if (change.before.weight == 0) return "new";
  if (change.after.weight == 0) return "gone";
  const double factor = share(change.after, change.before);
  if (factor >= 2) return fmt::format("×{:.1f}", factor);
  return fmt::format("{:+.{}f}%", 100 * (factor - 1), std::abs(factor - 1) < 0.001 ? 3 : 1);
}

std::string DiffReport::headline() const {
  const Change& whole = diff.whole;
  if (whole.delta() == 0 && whole.margin == 0) return "The total is the same.";
  const std::string error = whole.margin == 0 ? "" : " " + margin(whole);
  if (!whole.beyond_noise) {
    return fmt::format("The total is the same within sampling noise: {}{}.", signed_amount(whole.delta()), error);
  }
  return fmt::format("{} by {}{} ({}): from {} to {}.", direction(whole.delta() > 0), amount(std::abs(whole.delta())),
                     error, ratio(whole), amount(whole.before.weight), amount(whole.after.weight));
}

std::string DiffReport::verdict() const {
  const std::string limit_text = fmt::format("{:g}% of the old total", *fail_above);
  if (!fails()) return fmt::format("Passed: nothing grew by more than {} and beyond sampling noise.", limit_text);
  const auto grown = [&](const FunctionChange& change) { return grew_by_more_than(diff, change.self, *fail_above); };
  const auto worst = std::ranges::find_if(diff.functions, grown);
  std::string culprits = grew_by_more_than(diff, diff.whole, *fail_above) ? "the total" : "";
  if (worst != diff.functions.end()) {
    const auto others = std::ranges::count_if(diff.functions, grown) - 1;
    if (!culprits.empty()) culprits += others == 0 ? " and " : ", ";
    culprits += shorten_name(function_name(paired, worst->function), 60);
    if (others != 0) culprits += " and " + format_counted(others, "other function");
  }
  return fmt::format("Failed: {} grew by more than {}.", culprits, limit_text);
}

}  // namespace dwell
