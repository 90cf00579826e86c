#include "analysis/runtime_costs.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace dwell {
namespace {

// For each stack, the library function that its innermost own frame called.
std::vector<FunctionId> library_entries(const Profile& profile, const std::vector<FunctionKind>& kinds,
                                        const std::vector<StackId>& own_frames) {
  std::vector<FunctionId> entries(own_frames.size());
  for (StackId node = 1; node < entries.size(); ++node) {
    const StackId parent = profile.stacks()[node].parent;
    const FunctionId function = profile.function_of(node);
    if (own_frames[node] == node || own_frames[node] == kNone) continue;
    const bool is_ocaml_library =
        kinds[function].kind == Kind::kLibrary && profile.functions()[function].language == Language::kOCaml;
    entries[node] = entries[parent] == kNone && is_ocaml_library ? function : entries[parent];
  }
  return entries;
}

}  // namespace

std::vector<RuntimeCost> runtime_costs(const Profile& profile, const std::vector<FunctionKind>& kinds,
                                       const Selection& selection) {
  const std::vector<RuntimeClass> classes = stack_classes(profile);
  const std::vector<StackId> own_frames = innermost_own_frames(profile, kinds);
  const std::vector<FunctionId> entries = library_entries(profile, kinds, own_frames);

  std::vector<RuntimeCost> costs(kRuntimeClassCount);
  std::vector<std::map<std::tuple<FunctionId, FileId, uint32_t, FunctionId>, Cost>> causes(kRuntimeClassCount);
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    const auto index = static_cast<size_t>(classes[sample.stack]);
    costs[index].runtime_class = classes[sample.stack];
    costs[index].cost += cost;
    if (!is_runtime_cost(classes[sample.stack])) return;
    const Location& place = profile.location_of(own_frames[sample.stack]);
    causes[index][{place.function, place.file, place.line, entries[sample.stack]}] += cost;
  });

  const auto weight = [](const auto& entry) { return entry.cost.weight; };
  for (size_t index = 0; index < costs.size(); ++index) {
    for (const auto& [key, cost] : causes[index]) {
      const auto [function, file, line, through] = key;
      costs[index].causes.push_back({{function, file, line}, through, cost});
    }
    std::ranges::stable_sort(costs[index].causes, std::greater(), weight);
  }
  std::erase_if(costs, [](const RuntimeCost& entry) { return entry.cost.weight == 0; });
  std::ranges::stable_sort(costs, std::greater(), weight);
  return costs;
}

bool is_ocaml_profile(const Profile& profile, const std::vector<FunctionKind>& kinds) {
  return std::ranges::count(profile.functions(), Language::kOCaml, &Function::language) != 0 ||
         std::ranges::count(kinds, Kind::kRuntime, &FunctionKind::kind) != 0;
}

}  // namespace dwell
