#include "analysis/filter.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <set>

#include "analysis/estimated_stacks.h"
#include "analysis/functions.h"
#include "analysis/kinds.h"
#include "analysis/name_pattern.h"
#include "base/error.h"
#include "profile/rewrite.h"

namespace dwell {
namespace {

using SampleTest = std::function<bool(const Sample&)>;

void choose_metric(Profile& profile, const std::string& name) {
  const auto found = std::ranges::find(profile.metrics, name, &Metric::name);
  if (found == profile.metrics.end()) {
    std::string names;
    for (const Metric& metric : profile.metrics) names += (names.empty() ? "" : ", ") + metric.name;
    fail("the profile has no metric '{}'; it has {}", name, names);
  }
  profile.metric = found - profile.metrics.begin();
}

void keep_samples(Profile& profile, const SampleTest& keep) {
  const size_t width = profile.metrics.size();
  size_t kept = 0;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    if (!keep(profile.samples[index])) continue;
    profile.samples[kept] = profile.samples[index];
    for (size_t metric = 0; metric < width; ++metric) {
      profile.weight_table[kept * width + metric] = profile.weight_table[index * width + metric];
    }
    ++kept;
  }
  profile.samples.resize(kept);
  profile.weight_table.resize(kept * width);
}

// Which entries of a table of threads or processes a pattern picks. A number that is an id picks only by id.
template <typename Entry>
std::vector<bool> pick(const std::vector<Entry>& table, const char* option, const std::string& text,
                       std::string Entry::* name, int64_t Entry::* id = nullptr) {
  const auto has_id = [&](const Entry& entry) { return id != nullptr && std::to_string(entry.*id) == text; };
  const bool by_id = std::ranges::any_of(table, has_id);
  const NamePattern pattern(option, text);
  if (std::ranges::count(table, text, name) == 0) pattern.check();
  std::vector<bool> picked;
  picked.reserve(table.size());
  for (const Entry& entry : table) picked.push_back(by_id ? has_id(entry) : pattern.matches(entry.*name));
  return picked;
}

void keep_processes(Profile& profile, const std::vector<bool>& picked) {
  keep_samples(profile, [&](const Sample& sample) { return picked[profile.threads[sample.thread].process]; });
}

// So that a list of threads shows none that the filters left out.
void forget_unsampled_tasks(Profile& profile) {
  std::vector<bool> live_threads(profile.threads.size());
  std::vector<bool> live_processes(profile.processes.size());
  for (const Sample& sample : profile.samples) {
    live_threads[sample.thread] = true;
    live_processes[profile.threads[sample.thread].process] = true;
  }
  for (ThreadId thread = 0; thread < live_threads.size(); ++thread) {
    if (!live_threads[thread]) profile.threads[thread] = {};
  }
  for (ProcessId process = 0; process < live_processes.size(); ++process) {
    if (!live_processes[process]) profile.processes[process] = {};
  }
}

// A merged profile keeps only the sums of its inputs' runs and times, so each origin is taken to have as many runs.
void keep_origins(Profile& profile, const char* option, const std::string& pattern) {
  const std::vector<bool> picked = pick(profile.processes, option, pattern, &Process::origin);
  keep_processes(profile, picked);
  std::set<std::string_view> all;
  std::set<std::string_view> kept;
  for (ProcessId id = 0; id < picked.size(); ++id) {
    const std::string& origin = profile.processes[id].origin;
    if (!origin.empty()) all.insert(origin);
    if (!origin.empty() && picked[id]) kept.insert(origin);
  }
  if (kept.size() == all.size()) return;
  Recording& recording = profile.recording;
  recording.runs = std::max<size_t>(recording.runs * kept.size() / all.size(), 1);
  recording.duration_ns = 0;
  recording.cpu_ns = 0;
}

void filter_by_task(Profile& profile, const Filter& filter) {
  if (!filter.thread.empty()) {
    const std::vector<bool> picked = pick(profile.threads, "--thread", filter.thread, &Thread::name, &Thread::tid);
    keep_samples(profile, [&](const Sample& sample) { return picked[sample.thread]; });
  }
  if (!filter.process.empty()) {
    const std::vector<bool> picked =
        pick(profile.processes, "--process", filter.process, &Process::name, &Process::pid);
    if (std::count(picked.begin(), picked.end(), true) != 0) {
      keep_processes(profile, picked);
    } else {
      keep_origins(profile, "--process", filter.process);
    }
  }
  if (!filter.origin.empty()) keep_origins(profile, "--origin", filter.origin);
  if (filter.waiting) keep_samples(profile, [&](const Sample& sample) { return sample.waiting == filter.waiting; });
}

void filter_by_time(Profile& profile, const Filter& filter) {
  const double from = filter.from_seconds.value_or(0) * 1e9;
  const double to = filter.to_seconds.value_or(std::numeric_limits<double>::infinity()) * 1e9;
  if (from >= to) fail("--from must come before --to");
  const auto is_timed = [](const Sample& sample) { return sample.time != kNoTime; };
  if (!profile.samples.empty() && std::ranges::none_of(profile.samples, is_timed)) {
    fail("its samples have no times, so --from and --to cannot apply");
  }
  keep_samples(profile, [&](const Sample& sample) { return sample.time >= from && sample.time < to; });
}

void filter_by_region(Profile& profile, const std::string& name) {
  if (std::ranges::count(profile.regions, name, &Region::name) == 0) {
    fail("the profile has no region '{}'; --view regions lists those that it has", name);
  }
  std::vector<RegionId> new_id(profile.regions.size());
  std::vector<Region> inside(1);
  for (RegionId id = 1; id < new_id.size(); ++id) {
    Region region = profile.regions[id];
    region.parent = new_id[region.parent];
    if (region.name != name && region.parent == kNone) continue;
    new_id[id] = inside.size();
    inside.push_back(std::move(region));
  }
  profile.regions = std::move(inside);
  for (Sample& sample : profile.samples) sample.region = new_id[sample.region];
  keep_samples(profile, [](const Sample& sample) { return sample.region != kNone; });
}

void filter_by_frame(Profile& profile, const std::vector<bool>& functions, bool keep_matches) {
  std::vector<bool> holds_match(profile.stacks().size());
  for (StackId node = 1; node < holds_match.size(); ++node) {
    holds_match[node] = holds_match[profile.stacks()[node].parent] || functions[profile.function_of(node)];
  }
  keep_samples(profile, [&](const Sample& sample) { return holds_match[sample.stack] == keep_matches; });
}

// Counts are of the whole run, so they stay only with the functions that keep their whole cost.
void focus_and_ignore(Profile& profile, const Filter& filter) {
  std::vector<FunctionCost> before;
  if (!profile.edges.empty()) before = function_costs(profile);
  std::vector<bool> focused(profile.functions().size(), true);
  std::vector<bool> ignored(focused.size());
  if (!filter.focus.empty()) {
    focused = NamePattern("--focus", filter.focus).matching_functions(profile);
    filter_by_frame(profile, focused, true);
  }
  if (!filter.ignore.empty()) {
    ignored = NamePattern("--ignore", filter.ignore).matching_functions(profile);
    filter_by_frame(profile, ignored, false);
  }
  if (profile.edges.empty()) return;
  const std::vector<FunctionCost> after = function_costs(profile);
  std::erase_if(profile.edges, [&](const CallEdge& edge) {
    const int64_t total = after[edge.callee].total.weight;
    return ignored[edge.callee] || total != before[edge.callee].total.weight || (total == 0 && !focused[edge.callee]);
  });
}

void hide_functions(Profile& profile, const std::vector<bool>& hidden) {
  std::vector<Replacement> removals;
  for (LocationId location = 1; location < profile.locations().size(); ++location) {
    if (hidden[profile.locations()[location].function]) removals.push_back({.original = location});
  }
  replace_locations(profile, removals);
  std::erase_if(profile.edges, [&](const CallEdge& edge) { return hidden[edge.callee]; });
}

void fold_runtime(Profile& profile) {
  const std::vector<FunctionKind> kinds = function_kinds(profile);
  const std::vector<bool> foldable = foldable_runtime_frames(profile);
  const std::vector<StackNode> nodes = profile.take_stacks();
  std::vector<StackId> new_id(nodes.size());
  for (StackId node = 1; node < nodes.size(); ++node) {
    const auto [parent, location] = nodes[node];
    new_id[node] = foldable[node] ? new_id[parent] : profile.add_frame(new_id[parent], location);
  }
  for (Sample& sample : profile.samples) sample.stack = new_id[sample.stack];
  std::erase_if(profile.edges, [&](const CallEdge& edge) { return kinds[edge.callee].kind == Kind::kRuntime; });
}

}  // namespace

void apply_filter(Profile& profile, const Filter& filter) {
  if (!filter.metric.empty()) choose_metric(profile, filter.metric);
  const bool by_task = !filter.thread.empty() || !filter.process.empty() || !filter.origin.empty() || filter.waiting;
  const bool by_time = filter.from_seconds || filter.to_seconds;
  const bool by_frame = !filter.focus.empty() || !filter.ignore.empty();
  const bool selects = by_task || by_time || by_frame || !filter.region.empty();
  if (!selects && filter.hide.empty() && !filter.fold_runtime) return;

  estimate_stacks(profile);
  const Cost whole = whole_cost(profile);
  const size_t sample_count = profile.samples.size();
  filter_by_task(profile, filter);
  if (by_time) filter_by_time(profile, filter);
  if (!filter.region.empty()) filter_by_region(profile, filter.region);
  if (profile.samples.size() != sample_count && !profile.edges.empty()) {
    profile.edges.clear();
    profile.recording.notes.emplace_back("Calls were counted for the whole run only, so this part shows none.");
  }
  if (by_frame) focus_and_ignore(profile, filter);
  if (filter.fold_runtime) fold_runtime(profile);
  if (!filter.hide.empty()) hide_functions(profile, NamePattern("--hide", filter.hide).matching_functions(profile));

  if (profile.samples.size() != sample_count) forget_unsampled_tasks(profile);
  const Cost left = whole_cost(profile);
  if (left.weight == whole.weight) return;
  profile.recording.notes.push_back(
      left.weight == 0 ? "No sample passes the filters."
                       : fmt::format("The filters keep {:.3g}% of the profile, and shares are of that part.",
                                     100 * share(left, whole)));
}

}  // namespace dwell
