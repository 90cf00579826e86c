#include "formats/source_names.h"

#include "profile/rewrite.h"
#include "symbolize/namesakes.h"

namespace dwell {

std::vector<bool> locations_in_use(const Profile& profile) {
  std::vector<bool> in_use(profile.locations().size());
  for (const StackNode& node : profile.stacks()) in_use[node.location] = true;
  for (const CallEdge& edge : profile.edges) in_use[edge.caller] = true;
  in_use[kNone] = false;
  return in_use;
}

void give_source_names(Profile& profile) {
  const std::vector<bool> locations = locations_in_use(profile);
  std::vector<bool> in_use(profile.functions().size());
  for (LocationId id = 1; id < locations.size(); ++id) {
    if (locations[id]) in_use[profile.locations()[id].function] = true;
  }
  for (const CallEdge& edge : profile.edges) in_use[edge.callee] = true;

  std::vector<Function> functions;
  for (FunctionId id = 1; id < in_use.size(); ++id) {
    if (in_use[id]) functions.push_back(profile.functions()[id]);
  }
  demangle_functions(functions, profile);
  std::vector<FunctionId> renamed(in_use.size());
  for (FunctionId id = 1, next = 0; id < in_use.size(); ++id) {
    renamed[id] = in_use[id] ? profile.add_function(std::move(functions[next++])) : id;
  }

  std::vector<Replacement> replacements;
  for (LocationId id = 1; id < locations.size(); ++id) {
    Location location = profile.locations()[id];
    if (renamed[location.function] == location.function) continue;
    location.function = renamed[location.function];
    replacements.push_back({id, {profile.add_location(location)}});
  }
  for (CallEdge& edge : profile.edges) edge.callee = renamed[edge.callee];
  if (!replacements.empty()) replace_locations(profile, replacements);
}

}  // namespace dwell
