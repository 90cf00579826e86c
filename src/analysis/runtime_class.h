#pragma once

// What a frame of an OCaml program is doing, by the names in the runtime's source.

#include <cstdint>
#include <optional>
#include <string_view>

namespace dwell {

enum class RuntimeClass : uint8_t {
  kOCamlCode,
  kCCode,  // Called from OCaml, and not the runtime's.
  kMinorGc,
  kMajorGc,
  kGcEntry,
  kWriteBarrier,
  kCompare,
  kHash,
  kWeak,
  kExceptions,
  kEffects,
  kDomainWait,
  kIdle,
  kGlue,
  kPrimitives,  // The runtime's other functions: strings, arrays, channels.
  kInterpreter,
  kProfilingBuild,  // The hooks of a -p or -pg build, in any language.
  kOutside,         // Start-up, exit and dwell's labels.
};

inline constexpr size_t kRuntimeClassCount = static_cast<size_t>(RuntimeClass::kOutside) + 1;

// Whether the class is work that the program's own code did not spell out.
inline bool is_runtime_cost(RuntimeClass runtime_class) {
  return runtime_class != RuntimeClass::kOCamlCode && runtime_class != RuntimeClass::kCCode &&
         runtime_class != RuntimeClass::kOutside;
}

// "minor GC", "polymorphic compare" and so on.
std::string_view describe(RuntimeClass runtime_class);

// The class that the name alone gives. A name without the caml_ prefix may also be any program's.
std::optional<RuntimeClass> listed_class(std::string_view name);

// caml_apply2, caml_curry3_1 and the like, which the compiler makes to call a closure.
bool is_closure_helper(std::string_view name);

// The runtime's way from main to the first OCaml code.
bool is_runtime_startup(std::string_view name);

}  // namespace dwell
