#include "report/page/subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/call_graph.h"
#include "analysis/estimated_stacks.h"
#include "analysis/functions.h"
#include "analysis/matching.h"
#include "base/text.h"
#include "report/caveats.h"
#include "report/heading.h"
#include "report/numbers.h"
#include "report/page/calls_metric.h"

namespace dwell {
namespace {

std::string profile_label(const std::string& path) {
  return path == "-" ? "standard input" : std::string(base_name(path));
}

PageMetric describe_chosen_metric(const Profile& profile) {
  const bool is_empty = whole_cost(profile).weight == 0;
  return {profile.metrics[profile.metric], is_empty ? "" : describe_measurement(profile), caveats(profile),
          is_empty ? why_empty(profile) : ""};
}

std::string describe_pair(const Profile& old_profile, const Profile& new_profile) {
  const std::string& name = old_profile.metrics[old_profile.metric].name;
  const uint64_t before = whole_cost(old_profile).samples;
  const uint64_t after = whole_cost(new_profile).samples;
  return before + after == 0 ? name
                             : fmt::format("{}, {} → {} samples", name, format_count(before), format_count(after));
}

void add_call_graph(PageSubject& subject, const Profile& profile) {
  const bool needs_costs = !profile.recording.has_stacks;
  subject.functions.resize(profile.functions().size());
  std::map<std::pair<FunctionId, FunctionId>, Counted> edges;
  for (size_t metric = 0; metric < (needs_costs ? profile.metrics.size() : 1); ++metric) {
    const auto note = [&](Counted& counted, std::optional<uint64_t> calls, const Cost& total) {
      counted.calls = calls;
      if (!needs_costs) return;
      counted.costs.resize(profile.metrics.size());
      counted.costs[metric] = total.weight;
    };
    const std::vector<FunctionCost> costs = function_costs(profile, {.metric = metric});
    for (FunctionId id = 1; id < costs.size(); ++id) {
      if (costs[id].calls || costs[id].total.weight != 0) note(subject.functions[id], costs[id].calls, costs[id].total);
    }
    const CallGraph graph(profile, {.metric = metric});
    for (const Call& call : graph.calls()) {
      if (call.caller == kNone || (!call.calls && !needs_costs)) continue;
      note(edges[{call.caller, call.callee}], call.calls, call.total);
    }
  }
  for (auto& [ends, counted] : edges) subject.edges.push_back({ends.first, ends.second, std::move(counted)});
}

}  // namespace

PageSubject page_subject(Profile profile, const std::string& path) {
  PageSubject subject = {.title = profile.recording.command.empty() ? profile_label(path) : command_line(profile)};
  if (!profile.edges.empty()) add_call_graph(subject, profile);
  estimate_stacks(profile);
  const size_t chosen = profile.metric;
  for (profile.metric = 0; profile.metric < profile.metrics.size(); ++profile.metric) {
    subject.metrics.push_back(describe_chosen_metric(profile));
  }
  profile.metric = chosen;
  if (const uint64_t calls = add_calls_metric(profile); calls != 0) {
    subject.metrics.push_back({profile.metrics.back(),
                               format_counted(calls, "call"),
                               {"Self is how often a function was called. Paths and totals are estimated from that."}});
  }
  subject.profile = std::move(profile);
  return subject;
}

PageSubject page_subject(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
                         const std::string& new_path) {
  Profile paired = pair_profiles(old_profile, old_path, new_profile, new_path);
  paired.metric = kNewMetric;
  const PageMetric before = describe_chosen_metric(old_profile);
  const PageMetric after = describe_chosen_metric(new_profile);
  PageMetric metric = {after.metric, describe_pair(old_profile, new_profile), paired.recording.notes};
  for (const auto& [name, side] : {std::pair("Old", &before), std::pair("New", &after)}) {
    for (const std::string& note : side->notes) metric.notes.push_back(fmt::format("{}: {}", name, note));
    if (!side->why_empty.empty()) metric.notes.push_back(fmt::format("{}: {}", name, side->why_empty));
  }
  const bool names_differ = profile_label(old_path) != profile_label(new_path);
  return {
      .profile = std::move(paired),
      .title = names_differ ? profile_label(old_path) + " → " + profile_label(new_path) : old_path + " → " + new_path,
      .metrics = {metric},
      .is_comparison = true};
}

}  // namespace dwell
