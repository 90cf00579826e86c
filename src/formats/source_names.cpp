#include "formats/source_names.h"

#include "formats/frames.h"
#include "profile/rewrite.h"
#include "symbolize/demangle.h"

namespace dwell {

void give_source_names(std::span<Function> functions) {
  std::vector<std::string> parameters;
  parameters.reserve(functions.size());
  struct Namesakes {
    size_t first;
    bool overloaded = false;
  };
  TextMap<Namesakes> by_name;
  for (Function& function : functions) {
    SourceName source = demangle(function.name);
    function.name = std::move(source.name);
    if (source.language != Language::kUnknown) function.language = source.language;
    parameters.push_back(std::move(source.parameters));
    if (parameters.back().empty()) continue;
    Namesakes& namesakes = by_name.try_emplace(function.name, Namesakes{parameters.size() - 1}).first.value();
    if (parameters[namesakes.first] != parameters.back()) namesakes.overloaded = true;
  }
  for (size_t index = 0; index < functions.size(); ++index) {
    std::string& name = functions[index].name;
    if (!parameters[index].empty() && by_name.at(name).overloaded) name += parameters[index];
  }
}

void demangle_functions(Profile& profile) {
  std::vector<Function> functions = profile.functions();
  give_source_names(std::span(functions).subspan(1));
  std::vector<FunctionId> renamed;
  renamed.reserve(functions.size());
  for (Function& function : functions) renamed.push_back(profile.add_function(std::move(function)));

  std::vector<Replacement> replacements;
  for (LocationId id = 1, count = profile.locations().size(); id < count; ++id) {
    Location location = profile.locations()[id];
    if (renamed[location.function] == location.function) continue;
    location.function = renamed[location.function];
    replacements.push_back({id, {profile.add_location(location)}});
  }
  for (CallEdge& edge : profile.edges) edge.callee = renamed[edge.callee];
  if (!replacements.empty()) replace_locations(profile, replacements);
}

}  // namespace dwell
