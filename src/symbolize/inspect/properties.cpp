#include <algorithm>
#include <array>

#include "symbolize/inspect/inspection.h"

namespace dwell {
namespace {

bool has_kind(const Inspection& file, std::string_view kind) {
  return std::ranges::count(file.instrumentation, kind, &Instrumentation::kind) != 0;
}

struct Property {
  const char* name;
  bool (*holds)(const Inspection&) = nullptr;  // Null for a kind of instrumentation.
};

constexpr std::array<Property, 23> kProperties = {{
    {"gprof"},
    {"ocamlprof"},
    {"landmarks"},
    {"afl"},
    {"spacetime"},
    {"asan"},
    {"tsan"},
    {"msan"},
    {"hwasan"},
    {"ubsan"},
    {"coverage"},
    {"sancov"},
    {"instrument-functions"},
    {"xray"},
    {"patchable-entries"},
    {"sanitizer",
     [](const Inspection& file) {
       return std::ranges::any_of(file.instrumentation, [](const auto& found) { return found.kind.ends_with("san"); });
     }},
    {"instrumentation", [](const Inspection& file) { return !file.instrumentation.empty(); }},
    {"ocaml", [](const Inspection& file) { return file.ocaml.has_value(); }},
    {"flambda", [](const Inspection& file) { return file.ocaml && file.ocaml->flambda; }},
    {"symbols", [](const Inspection& file) { return file.symbols == SymbolCoverage::kFull; }},
    {"debug-info", [](const Inspection& file) { return file.has_debug_info; }},
    {"unwind-tables", [](const Inspection& file) { return file.code && file.code->has_unwind_tables(); }},
    {"frame-pointers", [](const Inspection& file) { return file.code && file.code->has_frame_pointers(); }},
}};

}  // namespace

std::vector<std::string> property_names() {
  std::vector<std::string> names;
  names.reserve(kProperties.size());
  for (const Property& property : kProperties) names.emplace_back(property.name);
  return names;
}

bool has_property(const Inspection& file, const std::string& name) {
  const auto property = std::ranges::find_if(kProperties, [&](const Property& known) { return known.name == name; });
  return property != kProperties.end() && property->holds != nullptr ? property->holds(file) : has_kind(file, name);
}

}  // namespace dwell
