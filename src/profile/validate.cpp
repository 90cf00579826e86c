#include "profile/validate.h"

#include "base/error.h"

namespace dwell {
namespace {

// Two totals may be added, and one may be rounded up in a double.
constexpr int64_t kLargestTotal = INT64_MAX / 2;

void check_id(uint64_t id, size_t limit, const char* what) {
  if (id >= limit) fail("the profile refers to {} {}, which it does not hold", what, id);
}

void validate_code(const Profile& profile) {
  for (const Function& function : profile.functions()) {
    check_id(function.module, profile.modules().size(), "module");
    check_id(function.file, profile.files().size(), "file");
  }
  for (const Location& location : profile.locations()) {
    check_id(location.function, profile.functions().size(), "function");
    check_id(location.module, profile.modules().size(), "module");
    check_id(location.file, profile.files().size(), "file");
  }
  for (StackId node = 1; node < profile.stacks().size(); ++node) {
    check_id(profile.stacks()[node].parent, node, "stack");
    check_id(profile.stacks()[node].location, profile.locations().size(), "location");
  }
}

void add_weights(const Profile& profile, std::span<const int64_t> weights, std::vector<int64_t>& sums) {
  for (size_t metric = 0; metric < weights.size(); ++metric) {
    if (weights[metric] < 0) fail("the profile has a negative weight in {}", profile.metrics[metric].name);
    if (weights[metric] > kLargestTotal - sums[metric]) {
      fail("the total of {} is over the limit of 2^62", profile.metrics[metric].name);
    }
    sums[metric] += weights[metric];
  }
}

void validate_costs(const Profile& profile) {
  if (profile.weight_table.size() != profile.samples.size() * profile.metrics.size()) {
    fail("the profile's samples do not have one weight for each metric");
  }
  std::vector<int64_t> sums(profile.metrics.size());
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Sample& sample = profile.samples[index];
    check_id(sample.stack, profile.stacks().size(), "stack");
    check_id(sample.thread, profile.threads.size(), "thread");
    check_id(sample.region, profile.regions.size(), "region");
    check_id(static_cast<uint64_t>(sample.stop), kStopReasonCount, "stop reason");
    add_weights(profile, profile.weights(index), sums);
  }
  sums.assign(sums.size(), 0);
  uint64_t calls = 0;
  for (const CallEdge& edge : profile.edges) {
    if (edge.calls > kLargestTotal - calls) fail("the total of its calls is over the limit of 2^62");
    calls += edge.calls;
    check_id(edge.caller, profile.locations().size(), "location");
    check_id(edge.callee, profile.functions().size(), "function");
    if (!edge.inclusive.empty() && edge.inclusive.size() != profile.metrics.size()) {
      fail("the profile's calls do not have one cost for each metric");
    }
    add_weights(profile, edge.inclusive, sums);
  }
}

}  // namespace

void validate(const Profile& profile) {
  check_id(profile.metric, profile.metrics.size(), "metric");
  for (const Thread& thread : profile.threads) check_id(thread.process, profile.processes.size(), "process");
  for (RegionId region = 1; region < profile.regions.size(); ++region) {
    check_id(profile.regions[region].parent, region, "region");
  }
  validate_code(profile);
  validate_costs(profile);
}

}  // namespace dwell
