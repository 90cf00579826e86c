#include "analysis/kinds.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "analysis/counting.h"
#include "base/text.h"

namespace dwell {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool holds_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

bool is_label(std::string_view name) { return name.empty() || (name.starts_with('[') && name.ends_with(']')); }

bool is_system_library(const Module& module) {
  const std::string_view path = module.path;
  if (module.is_program) return false;
  if (path.starts_with('[')) return true;
  if (path == "dyld" || path == "/usr/lib/dyld" || path.starts_with("/System/")) return true;
  // Some tools give a library's name without its folder.
  const bool in_system_folder = path == base_name(path) || starts_with_any(path, {"/usr/", "/lib", "/opt/", "/nix/"});
  return in_system_folder && holds_any(base_name(path), {".so", ".dylib"});
}

bool is_standard_library(const Function& function, std::string_view file) {
  if (function.language == Language::kOCaml) {
    return starts_with_any(function.name, {"Stdlib.", "Camlinternal", "Std_exit.", "Pervasives."});
  }
  return starts_with_any(file, {"/usr/include/", "/usr/lib/", "/rustc/"}) || holds_any(file, {"/include/c++/"}) ||
         starts_with_any(function.name, {"std::", "__gnu_cxx::", "operator new", "operator delete"}) ||
         (function.language == Language::kRust &&
          starts_with_any(function.name, {"core::", "alloc::", "<core::", "<alloc::", "<std::", "<&std::"})) ||
         (function.language == Language::kGo && function.name.starts_with("runtime.")) ||
         function.name.ends_with("@plt");
}

bool is_system_startup(std::string_view name, const Module& module) {
  // The last two begin and end an OCaml domain.
  const Words names = {"_start",        "start_thread",       "thread_start",    "_pthread_start",
                       "_pthread_body", "domain_thread_func", "domain_terminate"};
  const Words library_names = {"start", "clone", "clone3", "__clone", "__clone3"};
  return std::ranges::count(names, name) != 0 ||
         (std::ranges::count(library_names, name) != 0 && is_system_library(module)) ||
         starts_with_any(name, {"__libc_start_", "std::rt::lang_start"}) ||
         name.ends_with("__rust_begin_short_backtrace");
}

// What a function's name says, before its callers are known.
struct NameFacts {
  std::optional<RuntimeClass> listed;
  bool is_ocaml = false;
  bool is_helper = false;
  bool is_startup = false;
  bool is_prefixed = false;
  bool is_label = false;
  bool is_counting = false;
};

std::vector<NameFacts> name_facts(const Profile& profile) {
  const bool has_runtime = std::ranges::any_of(profile.functions(), [](const Function& function) {
    return function.language == Language::kOCaml || function.name.starts_with("caml_");
  });
  std::vector<NameFacts> facts;
  facts.reserve(profile.functions().size());
  for (const Function& function : profile.functions()) {
    NameFacts& fact = facts.emplace_back();
    fact.is_label = is_label(function.name);
    fact.is_counting = function.name == kCountingFrame;
    fact.is_prefixed = function.name.starts_with("caml_");
    fact.is_ocaml = function.language == Language::kOCaml && !fact.is_prefixed;
    fact.is_helper = fact.is_prefixed && is_closure_helper(function.name);
    fact.is_startup = fact.is_prefixed && is_runtime_startup(function.name);
    if (!fact.is_ocaml && (has_runtime || holds_any(function.name, {"count", "fentry"}))) {
      fact.listed = listed_class(function.name);
    }
  }
  return facts;
}

// Whether what such a frame calls is of its class too. Below glue or the interpreter, C code is the user's.
bool is_runtime_work(RuntimeClass runtime_class) {
  return is_runtime_cost(runtime_class) && runtime_class != RuntimeClass::kGlue &&
         runtime_class != RuntimeClass::kInterpreter;
}

RuntimeClass class_of_frame(const NameFacts& name, RuntimeClass above, bool caller_is_known) {
  if (name.is_ocaml || name.is_helper) return RuntimeClass::kOCamlCode;
  if (name.is_label) return name.is_counting ? RuntimeClass::kOutside : above;
  if (name.is_startup) return above == RuntimeClass::kOutside ? above : RuntimeClass::kGlue;
  if (name.listed) {
    // Compiled code calls the runtime only by prefixed names, so `mark` called from anywhere else is the user's.
    // Those for weak tables jump to their helpers, and so leave no frame.
    const bool trusted = name.is_prefixed || !caller_is_known || is_runtime_work(above) ||
                         name.listed == RuntimeClass::kProfilingBuild || name.listed == RuntimeClass::kIdle ||
                         name.listed == RuntimeClass::kWeak;
    const bool only_waits = above == RuntimeClass::kIdle && name.listed == RuntimeClass::kDomainWait;
    if (trusted && !only_waits) return *name.listed;
  }
  if (is_runtime_work(above)) return above;
  if (above == RuntimeClass::kOutside && (caller_is_known || !name.is_prefixed)) return above;
  return name.is_prefixed ? RuntimeClass::kPrimitives : RuntimeClass::kCCode;
}

std::vector<RuntimeClass> classes_by_stack(const Profile& profile, const std::vector<NameFacts>& facts) {
  std::vector<RuntimeClass> classes(profile.stacks().size(), RuntimeClass::kOutside);
  for (StackId node = 1; node < classes.size(); ++node) {
    const StackId parent = profile.stacks()[node].parent;
    const bool caller_is_known = !facts[profile.function_of(parent)].is_label;
    classes[node] = class_of_frame(facts[profile.function_of(node)], classes[parent], caller_is_known);
  }
  return classes;
}

}  // namespace

std::string_view describe(Kind kind) {
  constexpr std::array<std::string_view, 4> kNames = {"own", "library", "runtime", "label"};
  return kNames[static_cast<size_t>(kind)];
}

std::vector<StackId> innermost_own_frames(const Profile& profile, const std::vector<FunctionKind>& kinds) {
  std::vector<StackId> frames(profile.stacks().size());
  for (StackId node = 1; node < frames.size(); ++node) {
    const FunctionKind& kind = kinds[profile.function_of(node)];
    frames[node] = kind.kind == Kind::kOwn && !kind.is_startup ? node : frames[profile.stacks()[node].parent];
  }
  return frames;
}

std::vector<RuntimeClass> stack_classes(const Profile& profile) {
  return classes_by_stack(profile, name_facts(profile));
}

std::vector<bool> foldable_runtime_frames(const Profile& profile) {
  const std::vector<NameFacts> facts = name_facts(profile);
  const std::vector<RuntimeClass> classes = classes_by_stack(profile, facts);
  std::vector<bool> under_ocaml(classes.size());
  std::vector<bool> foldable(classes.size());
  for (StackId node = 1; node < classes.size(); ++node) {
    const NameFacts& name = facts[profile.function_of(node)];
    under_ocaml[node] = under_ocaml[profile.stacks()[node].parent] || name.is_ocaml;
    foldable[node] = under_ocaml[node] && (name.is_helper || is_runtime_cost(classes[node]));
  }
  return foldable;
}

std::vector<FunctionKind> function_kinds(const Profile& profile) {
  const std::vector<NameFacts> facts = name_facts(profile);
  std::vector<FunctionKind> kinds(facts.size());
  for (FunctionId id = 1; id < kinds.size(); ++id) {
    const Function& function = profile.functions()[id];
    FunctionKind& kind = kinds[id];
    if (facts[id].is_label) continue;
    kind.is_startup = facts[id].is_startup || is_system_startup(function.name, profile.modules()[function.module]);
    const bool is_library = kind.is_startup || facts[id].listed == RuntimeClass::kProfilingBuild ||
                            is_system_library(profile.modules()[function.module]) ||
                            is_standard_library(function, profile.files()[function.file]);
    kind.kind = facts[id].is_prefixed ? Kind::kRuntime : is_library ? Kind::kLibrary : Kind::kOwn;
    if (facts[id].is_prefixed) kind.runtime_class = facts[id].listed.value_or(RuntimeClass::kPrimitives);
  }

  if (std::ranges::none_of(facts, &NameFacts::is_prefixed) && std::ranges::none_of(facts, &NameFacts::is_ocaml))
    return kinds;
  // The runtime's static functions are known by the company that they keep.
  const std::vector<RuntimeClass> classes = classes_by_stack(profile, facts);
  std::vector<bool> is_classed(kinds.size());
  for (StackId node = 1; node < classes.size(); ++node) {
    const FunctionId function = profile.function_of(node);
    FunctionKind& kind = kinds[function];
    const bool may_be_runtime = kind.kind == Kind::kOwn || (kind.kind == Kind::kRuntime && !facts[function].listed);
    if (may_be_runtime && is_runtime_work(classes[node]) && classes[node] != RuntimeClass::kProfilingBuild) {
      const bool serves_several = is_classed[function] && kind.runtime_class != classes[node];
      kind.kind = Kind::kRuntime;
      kind.runtime_class = serves_several ? RuntimeClass::kPrimitives : classes[node];
      is_classed[function] = true;
    }
    // An OCaml program's C main is the runtime's.
    const FunctionId caller = profile.function_of(profile.stacks()[node].parent);
    if (facts[function].is_startup && profile.functions()[caller].name == "main") kinds[caller].is_startup = true;
  }
  return kinds;
}

}  // namespace dwell
