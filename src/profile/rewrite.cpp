#include "profile/rewrite.h"

namespace dwell {

std::vector<bool> used_stacks(const Profile& profile) {
  std::vector<bool> used(profile.stacks().size());
  for (const Sample& sample : profile.samples) used[sample.stack] = true;
  for (StackId node = used.size() - 1; node != kNone; --node) {
    if (used[node]) used[profile.stacks()[node].parent] = true;
  }
  return used;
}

void replace_locations(Profile& profile, const std::vector<Replacement>& replacements) {
  std::vector<const std::vector<LocationId>*> frames_for(profile.locations().size());
  for (const Replacement& replacement : replacements) frames_for[replacement.original] = &replacement.frames;

  const std::vector<bool> used = used_stacks(profile);
  const std::vector<StackNode> old_nodes = profile.take_stacks();
  std::vector<StackId> new_id(old_nodes.size());
  for (StackId node = 1; node < old_nodes.size(); ++node) {
    if (!used[node]) continue;
    StackId stack = new_id[old_nodes[node].parent];
    if (const auto* frames = frames_for[old_nodes[node].location]) {
      for (const LocationId frame : *frames) stack = profile.add_frame(stack, frame);
    } else {
      stack = profile.add_frame(stack, old_nodes[node].location);
    }
    new_id[node] = stack;
  }
  for (Sample& sample : profile.samples) sample.stack = new_id[sample.stack];
  for (CallEdge& edge : profile.edges) {
    if (const auto* frames = frames_for[edge.caller]) edge.caller = frames->empty() ? kNone : frames->back();
  }
}

}  // namespace dwell
