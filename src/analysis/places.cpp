#include "analysis/places.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/edge_graph.h"
#include "analysis/estimated_stacks.h"
#include "analysis/functions.h"
#include "analysis/grouping.h"
#include "analysis/kinds.h"
#include "base/text.h"

namespace dwell {
namespace {

// One entry for all the locations with one key, made by `make` from the first. `entry_of` gets each location's.
template <typename Entry, typename Key, typename Make>
std::vector<Entry> entries_by_location(const Profile& profile, std::vector<uint32_t>& entry_of, Key key, Make make) {
  std::vector<Entry> entries;
  std::map<decltype(key(Location())), uint32_t> index;
  for (const Location& location : profile.locations()) {
    const auto [found, is_new] = index.try_emplace(key(location), entries.size());
    if (is_new) entries.push_back(make(location));
    entry_of.push_back(found->second);
  }
  return entries;
}

template <typename Entry>
void add_costs(std::vector<Entry>& entries, const std::vector<SelfAndTotal>& costs) {
  for (size_t index = 0; index < entries.size(); ++index) {
    entries[index].self = costs[index].self;
    entries[index].total = costs[index].total;
  }
}

template <typename Entry>
void rank_entries(std::vector<Entry>& entries) {
  std::erase_if(entries, [](const Entry& entry) { return entry.total.weight == 0; });
  std::ranges::stable_sort(entries, std::greater(),
                           [](const Entry& entry) { return std::pair(entry.self.weight, entry.total.weight); });
}

// The leading capitalised parts of an OCaml name: Stdlib.List of Stdlib.List.map.(fun).
std::string_view ocaml_module(std::string_view name) {
  size_t end = 0;
  for (size_t start = 0; start < name.size() && name[start] >= 'A' && name[start] <= 'Z'; start = end + 1) {
    const size_t dot = name.find('.', start);
    if (dot == std::string_view::npos) break;
    end = dot;
  }
  return end == 0 ? name : name.substr(0, end);
}

std::string_view module_name(const Profile& profile, const FunctionKind& kind, FunctionId id) {
  const Function& function = profile.functions()[id];
  if (kind.kind == Kind::kLabel) return function_name(profile, id);
  if (kind.kind == Kind::kRuntime) return "[OCaml runtime]";
  if (function.language == Language::kOCaml) return ocaml_module(function.name);
  if (function.module == kNone) return "[unknown module]";
  return base_name(profile.modules()[function.module].path);
}

}  // namespace

std::vector<LineCost> line_costs(const Profile& profile, const Selection& selection) {
  std::vector<uint32_t> line_of;
  std::vector<LineCost> lines = entries_by_location<LineCost>(
      profile, line_of, [](const Location& at) { return std::tuple(at.function, at.file, at.line); },
      [](const Location& at) { return LineCost{{at.function, at.file, at.line}}; });
  add_costs(lines, group_costs(profile, group_by_location(profile, line_of, lines.size()), selection));
  if (!profile.recording.has_stacks) {
    const Cost whole = whole_cost(profile, selection);
    const EdgeGraph graph(profile, selection);
    for (size_t edge = 0; edge < profile.edges.size(); ++edge) {
      LineCost& line = lines[line_of[profile.edges[edge].caller]];
      if (line.place.function == kNone) continue;
      const int64_t room = graph.total(line.place.function) - line.total.weight;
      line.total += portion(whole, std::min(graph.weight(edge), room));
    }
  }
  rank_entries(lines);
  return lines;
}

std::vector<Location> hottest_lines(const Profile& profile, const Selection& selection) {
  std::vector<int64_t> self(profile.locations().size());
  for_each_cost(profile, selection, [&](const Sample& sample, const Cost& cost) {
    self[profile.stacks()[sample.stack].location] += cost.weight;
  });
  std::vector<Location> hottest(profile.functions().size());
  for (FunctionId function = 0; function < hottest.size(); ++function) hottest[function].function = function;
  std::vector<int64_t> most(hottest.size());
  std::map<std::tuple<FunctionId, FileId, uint32_t>, int64_t> by_line;
  for (LocationId id = 0; id < self.size(); ++id) {
    const Location& at = profile.locations()[id];
    if (self[id] == 0 || at.line == 0) continue;
    const int64_t weight = by_line[{at.function, at.file, at.line}] += self[id];
    if (weight <= most[at.function]) continue;
    most[at.function] = weight;
    hottest[at.function] = at;
  }
  return hottest;
}

std::vector<ModuleCost> module_costs(const Profile& given) {
  const WithStacks with_stacks(given);
  const Profile& profile = with_stacks.get();
  const std::vector<FunctionKind> kinds = function_kinds(profile);
  const auto name = [&](const Location& at) { return module_name(profile, kinds[at.function], at.function); };
  std::vector<uint32_t> module_of;
  std::vector<ModuleCost> modules = entries_by_location<ModuleCost>(
      profile, module_of, name, [&](const Location& at) { return ModuleCost{std::string(name(at))}; });
  add_costs(modules, group_costs(profile, group_by_location(profile, module_of, modules.size()), {}));
  rank_entries(modules);
  return modules;
}

}  // namespace dwell
