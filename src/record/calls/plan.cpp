#include "record/calls/plan.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "binary/debug_info.h"
#include "binary/guard.h"
#include "record/calls/stubs.h"
#include "symbolize/demangle.h"
#include "symbolize/module_file.h"

namespace dwell::calls {
namespace {

// The names that reports will show. A symbol is enough for most, which spares reading all the debug information.
std::vector<std::string> names_of(const Module& module, std::span<const Routine* const> functions) {
  Profile scratch;
  const ModuleId id = scratch.add_module(module);
  std::vector<std::string> names;
  std::vector<size_t> index_of_location(1);
  for (const Routine* function : functions) {
    SourceName source = demangle(function->symbol);
    if (function->symbol.empty() || source.language == Language::kOCaml) {
      scratch.add_location({.module = id, .address = function->start()});
      index_of_location.push_back(names.size());
    }
    names.push_back(std::move(source.name));
  }
  for (const auto& [original, frames] : name_addresses(scratch, {})) {
    names[index_of_location[original]] = scratch.functions()[scratch.locations()[frames.front()].function].name;
  }
  return names;
}

std::vector<const Routine*> choose_functions(const Module& module, const Routines& routines, const NamePattern* only) {
  std::vector<const Routine*> functions;
  for (const Routine& routine : routines.list) {
    if (routine.kind != Routine::kFragment) functions.push_back(&routine);
  }
  if (only == nullptr) return functions;
  const std::vector<std::string> names = names_of(module, functions);
  std::vector<const Routine*> chosen;
  for (size_t index = 0; index < functions.size(); ++index) {
    if (only->matches(names[index])) chosen.push_back(functions[index]);
  }
  return chosen;
}

// A compiler's copies of one function share its name, so to count only some of them would give a wrong number.
void refuse_copies_together(Windows& windows) {
  std::vector<std::string_view> refused;
  refused.reserve(windows.refused.size());
  for (const Routine* routine : windows.refused) refused.push_back(without_clone_suffix(routine->symbol));
  std::ranges::sort(refused);
  for (Window& window : windows.placed) {
    const std::string_view symbol = window.routine->symbol;
    if (!symbol.empty() && std::ranges::binary_search(refused, without_clone_suffix(symbol))) window.counts = false;
  }
}

}  // namespace

FilePlan plan_counting(const Module& module, const NamePattern* only, uint32_t first_callee) {
  Profile holder;
  const ModuleFile file = open_module(holder, holder.add_module(module), {});
  FilePlan plan;
  guarded([&] {
    const DebugInfo debug(*file.binary, file.path);
    const std::vector<Symbol> symbols = debug.symbols();
    Routines routines = find_routines(*file.binary, symbols);
    Survey survey = survey_code(*file.binary, routines);
    Windows windows = place_windows(choose_functions(module, routines, only), routines, survey);
    refuse_copies_together(windows);
    for (const Window& window : windows.placed) plan.functions.push_back(window.start());
    if (!windows.placed.empty()) plan.bytes = write_plan(windows.placed, first_callee);
    plan.uncounted = names_of(module, windows.refused);
  });
  std::ranges::sort(plan.uncounted);
  plan.uncounted.erase(std::unique(plan.uncounted.begin(), plan.uncounted.end()), plan.uncounted.end());
  return plan;
}

bool names_library(std::string_view name, std::string_view path) {
  std::error_code missing;
  if (name.find('/') != std::string_view::npos) return std::filesystem::equivalent(name, path, missing);
  const std::string_view file = base_name(path);
  const auto is_stem_of = [&](std::string_view text) {
    return text.starts_with(name) && (text.size() == name.size() || text[name.size()] == '.');
  };
  return is_stem_of(file) || (file.starts_with("lib") && is_stem_of(file.substr(3)));
}

}  // namespace dwell::calls
