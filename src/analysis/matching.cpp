#include "analysis/matching.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "analysis/estimated_stacks.h"
#include "analysis/merge.h"
#include "base/error.h"

namespace dwell {
namespace {

// A name without what was added to tell it from its namesakes.
struct Stem {
  std::string_view text;
  bool had_position = false;  // A line or an address, which another build may change.
  bool had_rank = false;      // A number among the namesakes that one profile happened to see.
};

// Removes `mark` and the number after it from the end of `name`, if they are there.
bool remove_number(std::string_view& name, std::string_view mark, std::string_view digits = "0123456789") {
  const size_t start = name.find_last_not_of(digits) + 1;
  if (start == name.size() || !name.substr(0, start).ends_with(mark)) return false;
  name = name.substr(0, start - mark.size());
  return true;
}

// Where a C++ name's parameter list begins, or its size if it has none.
size_t parameters_start(std::string_view name) {
  const size_t close = name.rfind(')');
  if (close == std::string_view::npos || name.find_first_of(":>}", close) != std::string_view::npos) return name.size();
  size_t depth = 0;
  for (size_t at = close; at > 0; --at) {
    depth += name[at] == ')' ? 1 : 0;
    if (name[at] != '(' || --depth != 0) continue;
    return name[at - 1] == '.' || name.substr(0, at).ends_with("operator") ? name.size() : at;
  }
  return name.size();
}

// The whole form is name(parameters) (file):line#rank, or library+0x1a40.
Stem stem_of(std::string_view name) {
  if (std::string_view library = name; remove_number(library, "+0x", "0123456789abcdef")) {
    return {name.substr(0, library.size() + 3), true};
  }
  const bool had_rank = remove_number(name, "#");
  const bool had_line = remove_number(name, ":");
  const size_t last_open = name.rfind('(');
  if (name.ends_with(')') && name.substr(0, last_open).ends_with(' ')) name = name.substr(0, last_open - 1);
  return {name.substr(0, parameters_start(name)), had_line, had_rank};
}

using Sides = std::array<const Profile*, 2>;

struct Namesakes {
  std::array<std::set<std::string_view>, 2> names;  // On each side.
  bool may_have_moved = false;
  bool is_pooled = false;

  bool must_pool(std::string_view stem) const {
    if (names[0] == names[1] || names[0].empty() || names[1].empty()) return false;
    return may_have_moved || names[0].contains(stem) || names[1].contains(stem);
  }
};

std::map<std::string_view, Namesakes> find_namesakes(const Sides& sides) {
  std::map<std::string_view, Namesakes> by_stem;
  for (const size_t side : {kOldMetric, kNewMetric}) {
    std::set<std::string_view> other_builds;
    for (const Module& module : sides[1 - side]->modules()) other_builds.insert(module.build_id);
    other_builds.erase("");
    for (const Function& function : sides[side]->functions()) {
      const Stem stem = stem_of(function.name);
      Namesakes& namesakes = by_stem[stem.text];
      namesakes.names[side].insert(function.name);
      namesakes.may_have_moved |= stem.had_rank;
      namesakes.may_have_moved |=
          stem.had_position && !other_builds.contains(sides[side]->modules()[function.module].build_id);
    }
  }
  for (auto& [stem, namesakes] : by_stem) namesakes.is_pooled = namesakes.must_pool(stem);
  return by_stem;
}

// For each side, the function of `paired` that stands for each of its own. The new side's source lines win.
std::array<std::vector<FunctionId>, 2> match_functions(Profile& paired, const Sides& sides) {
  const std::map<std::string_view, Namesakes> namesakes = find_namesakes(sides);
  std::map<std::string_view, FunctionId> by_name;
  std::array<std::vector<FunctionId>, 2> matched;
  for (const size_t side : {kNewMetric, kOldMetric}) {
    const Profile& profile = *sides[side];
    for (const Function& function : profile.functions()) {
      const std::string_view stem = stem_of(function.name).text;
      const std::string_view name = namesakes.at(stem).is_pooled ? stem : function.name;
      const auto [entry, is_new] = by_name.try_emplace(name);
      if (is_new) {
        entry->second =
            paired.add_function({std::string(name) + (name.ends_with("+0x") ? "…" : ""),
                                 paired.add_module(profile.modules()[function.module]),
                                 paired.add_file(profile.files()[function.file]), function.line, function.language});
      }
      matched[side].push_back(entry->second);
    }
  }
  return matched;
}

std::string describe_metric(const Metric& metric) {
  constexpr std::array<std::string_view, 3> kUnits = {"time", "bytes", "a count"};
  return fmt::format("'{}' ({})", metric.name, kUnits[static_cast<size_t>(metric.unit)]);
}

// The metric of the new profile that measures what the old one's does.
size_t comparable_metric(const Sides& sides, const std::string& old_path, const std::string& new_path) {
  const auto& [old_profile, new_profile] = sides;
  const Metric& wanted = old_profile->metrics[old_profile->metric];
  const auto same = std::ranges::find(new_profile->metrics, wanted);
  if (same != new_profile->metrics.end()) return same - new_profile->metrics.begin();
  // Tools have many names for CPU time, but a count of one thing is no count of another.
  const Metric& offered = new_profile->metrics[new_profile->metric];
  if (offered.unit != wanted.unit || wanted.unit == Unit::kCount || wanted.name == "wall" || offered.name == "wall") {
    fail("cannot compare profiles in different units: {} measures {} and {} measures {}", old_path,
         describe_metric(wanted), new_path, describe_metric(offered));
  }
  return new_profile->metric;
}

void add_side(Profile& paired, const Profile& profile, std::vector<FunctionId> functions, size_t side, size_t metric,
              double scale) {
  const std::vector<StackId> stacks = import_stacks(paired, profile, std::move(functions)).stacks;
  // Rounding the running sum, not each weight, keeps small weights from drifting.
  double exact_sum = 0;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    std::array<int64_t, 2> weights = {};
    weights[side] = profile.weights(index)[metric];
    if (scale != 1) {
      const double before = std::round(exact_sum);
      exact_sum += scale * weights[side];
      weights[side] = std::round(exact_sum) - before;
    }
    paired.add_sample(
        {.stack = stacks[sample.stack], .count = sample.count, .stop = sample.stop, .waiting = sample.waiting},
        weights);
  }
}

}  // namespace

Profile pair_profiles(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
                      const std::string& new_path) {
  const size_t new_metric = comparable_metric({&old_profile, &new_profile}, old_path, new_path);
  const WithStacks old_stacked(old_profile);
  const WithStacks new_stacked(new_profile);
  const Sides sides = {&old_stacked.get(), &new_stacked.get()};

  Profile paired;
  paired.metrics = {{"old", old_profile.unit()}, {"new", old_profile.unit()}};
  paired.metric = kNewMetric;
  paired.recording.mode = new_profile.recording.mode;
  paired.recording.command = new_profile.recording.command;
  const uint32_t old_runs = std::max(old_profile.recording.runs, 1U);
  const uint32_t new_runs = std::max(new_profile.recording.runs, 1U);
  if (old_runs != new_runs) {
    paired.recording.notes.push_back(
        fmt::format("The old profile holds {} run{} and the new one {}, so costs are per run.", old_runs,
                    old_runs == 1 ? "" : "s", new_runs));
  }
  const auto scale = [&](uint32_t runs) { return old_runs == new_runs ? 1.0 : 1.0 / runs; };

  auto [old_functions, new_functions] = match_functions(paired, sides);
  add_side(paired, *sides[kOldMetric], std::move(old_functions), kOldMetric, old_profile.metric, scale(old_runs));
  add_side(paired, *sides[kNewMetric], std::move(new_functions), kNewMetric, new_metric, scale(new_runs));
  return paired;
}

}  // namespace dwell
