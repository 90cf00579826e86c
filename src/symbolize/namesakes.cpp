#include "symbolize/namesakes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/text.h"
#include "symbolize/demangle.h"

namespace dwell {
namespace {

// The definitions that are one function, and all that they know of it.
struct Namesake {
  Definition merged;
  std::vector<Definition*> members;
};

bool is_same_function(const Definition& known, const Definition& other) {
  const bool both_have_parameters = !known.parameters.empty() && !other.parameters.empty();
  if (both_have_parameters && known.parameters != other.parameters) return false;
  if (known.line != 0 && other.line != 0)
    return known.line == other.line && base_name(known.file) == base_name(other.file);
  if ((known.is_copy || other.is_copy) && (other.origin.empty() || known.origin.empty())) return true;
  return known.origin == other.origin;
}

std::vector<Namesake> merge_namesakes(std::vector<Definition*>& definitions) {
  // Those that know most go first, so that the others have something to join.
  std::ranges::stable_sort(definitions, {}, [](const Definition* definition) {
    return std::tuple(definition->line == 0, definition->is_copy, definition->parameters.empty(),
                      definition->origin.empty(), definition->line);
  });
  std::vector<Namesake> functions;
  for (Definition* definition : definitions) {
    const auto is_same = [&](const Namesake& function) { return is_same_function(function.merged, *definition); };
    auto function = std::ranges::find_if(functions, is_same);
    if (function == functions.end()) function = functions.insert(function, {*definition});
    function->members.push_back(definition);
  }
  return functions;
}

std::string parameters_suffix(const Definition& definition, size_t /*rank*/) { return definition.parameters; }

std::string file_suffix(const Definition& definition, size_t /*rank*/) {
  if (definition.language == Language::kOCaml) return "";  // Its module has said that.
  const std::string_view file = base_name(definition.file.empty() ? definition.origin : definition.file);
  return file.empty() ? "" : fmt::format(" ({})", file);
}

std::string line_suffix(const Definition& definition, size_t /*rank*/) {
  return definition.line == 0 ? "" : fmt::format(":{}", definition.line);
}

std::string number_suffix(const Definition& /*definition*/, size_t rank) { return fmt::format("#{}", rank + 1); }

void qualify_clashes(std::vector<Namesake>& functions, std::string (*suffix_of)(const Definition&, size_t)) {
  std::map<std::string, std::vector<Definition*>> by_name;
  for (Namesake& function : functions) by_name[function.merged.name].push_back(&function.merged);
  for (const auto& [name, clashing] : by_name) {
    std::vector<std::string> suffixes;
    suffixes.reserve(clashing.size());
    for (const Definition* definition : clashing) suffixes.push_back(suffix_of(*definition, suffixes.size()));
    if (std::ranges::count(suffixes, suffixes[0]) == std::ssize(suffixes)) continue;
    for (size_t i = 0; i < clashing.size(); ++i) clashing[i]->name += suffixes[i];
  }
}

}  // namespace

void tell_namesakes_apart(std::vector<Definition>& definitions) {
  std::vector<std::vector<Definition*>> groups;
  {
    std::unordered_map<std::string_view, size_t> group_of;
    for (Definition& definition : definitions) {
      const auto [group, is_new] = group_of.try_emplace(definition.name, groups.size());
      if (is_new) groups.emplace_back();
      groups[group->second].push_back(&definition);
    }
  }
  for (std::vector<Definition*>& group : groups) {
    if (group.size() == 1) continue;
    std::vector<Namesake> functions = merge_namesakes(group);
    for (const auto suffix : {parameters_suffix, file_suffix, line_suffix, number_suffix})
      qualify_clashes(functions, suffix);
    for (const Namesake& function : functions) {
      for (Definition* member : function.members) *member = function.merged;
    }
  }
}

void demangle_functions(std::vector<Function>& functions, const Profile& profile) {
  std::map<ModuleId, std::vector<Function*>> by_module;
  for (Function& function : functions) by_module[function.module].push_back(&function);
  for (const auto& [module, members] : by_module) {
    std::vector<Definition> definitions;
    definitions.reserve(members.size());
    for (const Function* function : members) {
      SourceName source = demangle(function->name);
      // Only its stamp tells one closure from the next.
      const std::string origin = source.language == Language::kOCaml ? function->name : "";
      definitions.push_back({std::move(source.name), std::move(source.parameters), source.language,
                             profile.files()[function->file], function->line, origin});
    }
    tell_namesakes_apart(definitions);
    for (size_t i = 0; i < members.size(); ++i) {
      members[i]->name = std::move(definitions[i].name);
      if (definitions[i].language != Language::kUnknown) members[i]->language = definitions[i].language;
    }
  }
}

}  // namespace dwell
