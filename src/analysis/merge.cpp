#include "analysis/merge.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "analysis/estimated_stacks.h"
#include "base/error.h"
#include "base/text.h"
#include "profile/validate.h"

namespace dwell {
namespace {

std::string list_metrics(const Profile& profile) {
  std::string names;
  for (const Metric& metric : profile.metrics) names += (names.empty() ? "" : ", ") + metric.name;
  return names;
}

template <typename Number>
void add_saturating(Number& sum, Number more) {
  if (__builtin_add_overflow(sum, more, &sum)) sum = std::numeric_limits<Number>::max();
}

}  // namespace

ImportedIds import_stacks(Profile& target, const Profile& source, std::vector<FunctionId> functions) {
  std::vector<FileId> files;
  files.reserve(source.files().size());
  for (const std::string& path : source.files()) files.push_back(target.add_file(path));
  std::vector<ModuleId> modules;
  modules.reserve(source.modules().size());
  for (const Module& module : source.modules()) modules.push_back(target.add_module(module));

  ImportedIds ids{.functions = std::move(functions), .stacks = {kNone}};
  ids.functions.resize(source.functions().size());
  for (FunctionId id = 1; id < ids.functions.size(); ++id) {
    if (ids.functions[id] != kNone) continue;
    Function function = source.functions()[id];
    function.module = modules[function.module];
    function.file = files[function.file];
    ids.functions[id] = target.add_function(std::move(function));
  }
  for (Location location : source.locations()) {
    location.function = ids.functions[location.function];
    location.module = modules[location.module];
    location.file = files[location.file];
    ids.locations.push_back(target.add_location(location));
  }
  for (StackId node = 1; node < source.stacks().size(); ++node) {
    const auto [parent, location] = source.stacks()[node];
    ids.stacks.push_back(target.add_frame(ids.stacks[parent], ids.locations[location]));
  }
  return ids;
}

Profile copy_profile(const Profile& profile) {
  Profile copy;
  import_stacks(copy, profile);
  copy.recording = profile.recording;
  copy.metrics = profile.metrics;
  copy.metric = profile.metric;
  copy.processes = profile.processes;
  copy.threads = profile.threads;
  copy.regions = profile.regions;
  copy.samples = profile.samples;
  copy.weight_table = profile.weight_table;
  copy.edges = profile.edges;
  return copy;
}

// For each metric of the result, the column of `profile` that holds it.
std::vector<size_t> ProfileMerger::metric_columns(const Profile& profile, const std::string& origin) const {
  std::vector<size_t> columns;
  for (const Metric& metric : merged_.metrics) {
    const auto found = std::ranges::find(profile.metrics, metric);
    if (found != profile.metrics.end()) columns.push_back(found - profile.metrics.begin());
  }
  if (columns.size() != merged_.metrics.size() || columns.size() != profile.metrics.size()) {
    fail("cannot merge {}, which measures {}, with {}, which measures {}", origin, list_metrics(profile), first_origin_,
         list_metrics(merged_));
  }
  return columns;
}

// A function is one and the same in every build and copy of its program or library, on whatever machine.
std::vector<FunctionId> ProfileMerger::known_functions(const Profile& profile) {
  const auto identity = [](const Profile& in, FunctionId id) {
    const Function& function = in.functions()[id];
    return std::tuple(std::string_view(function.name), base_name(in.modules()[function.module].path),
                      base_name(in.files()[function.file]));
  };
  std::map<decltype(identity(profile, kNone)), FunctionId> known;
  for (FunctionId id = 1; id < merged_.functions().size(); ++id) known.try_emplace(identity(merged_, id), id);
  std::vector<FunctionId> functions(profile.functions().size());
  for (FunctionId id = 1; id < functions.size(); ++id) {
    if (const auto found = known.find(identity(profile, id)); found != known.end()) functions[id] = found->second;
  }
  return functions;
}

std::vector<RegionId> ProfileMerger::add_regions(const Profile& profile) {
  std::map<std::tuple<RegionId, std::string, bool>, RegionId> known;
  for (RegionId id = 1; id < merged_.regions.size(); ++id) {
    const Region& region = merged_.regions[id];
    known.try_emplace({region.parent, region.name, region.is_counter}, id);
  }
  std::vector<RegionId> ids = {kNone};
  for (const Region& region : std::span(profile.regions).subspan(1)) {
    const RegionId parent = ids[region.parent];
    const auto [entry, is_new] = known.try_emplace({parent, region.name, region.is_counter}, merged_.regions.size());
    if (is_new) merged_.regions.push_back({.parent = parent, .name = region.name, .is_counter = region.is_counter});
    Region& sum = merged_.regions[ids.emplace_back(entry->second)];
    add_saturating(sum.calls, region.calls);
    add_saturating(sum.wall_ns, region.wall_ns);
    add_saturating(sum.cpu_ns, region.cpu_ns);
    add_saturating(sum.ticks, region.ticks);
    add_saturating(sum.allocated_bytes, region.allocated_bytes);
  }
  return ids;
}

void ProfileMerger::add_recording(const Recording& recording, bool is_first) {
  Recording& sum = merged_.recording;
  if (is_first) {
    sum = recording;
    return;
  }
  if (sum.mode != recording.mode) sum.mode.clear();
  if (sum.sampler != recording.sampler) sum.sampler.clear();
  if (sum.command != recording.command) sum.command.clear();
  sum.start_unix_ns = std::min(sum.start_unix_ns, recording.start_unix_ns);
  // A sum with an unknown part is unknown.
  for (const auto time : {&Recording::duration_ns, &Recording::cpu_ns}) {
    if (sum.*time == 0 || recording.*time == 0) {
      sum.*time = 0;
    } else {
      add_saturating(sum.*time, recording.*time);
    }
  }
  add_saturating(sum.runs, recording.runs);
  add_saturating(sum.dropped_samples, recording.dropped_samples);
  sum.cut_short |= recording.cut_short;
  for (const std::string& note : recording.notes) {
    if (std::ranges::count(sum.notes, note) == 0) sum.notes.push_back(note);
  }
}

void ProfileMerger::add(const Profile& given, const std::string& origin) {
  const bool is_first = merged_.metrics.empty();
  if (is_first) {
    merged_.metrics = given.metrics;
    merged_.metric = given.metric;
    first_origin_ = origin;
  }
  const std::vector<size_t> columns = metric_columns(given, origin);
  std::optional<WithStacks> with_stacks;
  if (!is_first && given.recording.has_stacks && !merged_.recording.has_stacks) {
    validate(merged_);
    estimate_stacks(merged_);
  }
  if (!is_first && merged_.recording.has_stacks) with_stacks.emplace(given);
  const Profile& profile = with_stacks ? with_stacks->get() : given;

  add_recording(profile.recording, is_first);
  const ImportedIds ids = import_stacks(merged_, profile, known_functions(profile));
  const std::vector<RegionId> regions = add_regions(profile);
  // The empty first process and thread are copied too, so that their samples have an origin.
  const ProcessId first_process = merged_.processes.size();
  for (Process process : profile.processes) {
    if (process.origin.empty()) process.origin = origin;
    merged_.processes.push_back(std::move(process));
  }
  const ThreadId first_thread = merged_.threads.size();
  for (Thread thread : profile.threads) {
    thread.process += first_process;
    merged_.threads.push_back(std::move(thread));
  }

  const auto in_order = [&](std::span<const int64_t> weights, std::vector<int64_t>& ordered) {
    ordered.clear();
    for (const size_t column : columns) ordered.push_back(weights[column]);
  };
  std::vector<int64_t> weights;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    Sample sample = profile.samples[index];
    sample.stack = ids.stacks[sample.stack];
    sample.thread += first_thread;
    sample.region = regions[sample.region];
    in_order(profile.weights(index), weights);
    merged_.add_sample(sample, weights);
  }
  for (const CallEdge& edge : profile.edges) {
    merged_.edges.push_back({ids.locations[edge.caller], ids.functions[edge.callee], edge.calls});
    if (!edge.inclusive.empty()) in_order(edge.inclusive, merged_.edges.back().inclusive);
  }
}

}  // namespace dwell
