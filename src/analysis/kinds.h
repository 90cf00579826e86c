#pragma once

#include <string_view>
#include <vector>

#include "analysis/runtime_class.h"
#include "profile/profile.h"

namespace dwell {

enum class Kind : uint8_t {
  kOwn,      // The program's code, and libraries that are not the system's.
  kLibrary,  // The system's libraries, and a language's standard library wherever it is linked or inlined.
  kRuntime,  // OCaml's runtime.
  kLabel,    // A name in square brackets, which stands for a cost and is no function.
};

struct FunctionKind {
  Kind kind = Kind::kLabel;
  // For kRuntime, what the function is for. One that serves several classes is of kPrimitives.
  RuntimeClass runtime_class = RuntimeClass::kOutside;
  bool is_startup = false;  // Only leads to main or to a thread's function, so a call path need not show it.
};

// "own", "library", "runtime" or "label".
std::string_view describe(Kind kind);

// Indexed by FunctionId.
std::vector<FunctionKind> function_kinds(const Profile& profile);

// For each stack, its innermost node whose function is of the kind kOwn, or kNone. Indexed by StackId.
std::vector<StackId> innermost_own_frames(const Profile& profile, const std::vector<FunctionKind>& kinds);

// Whether each stack node is the runtime's work below an OCaml caller, to which it can be charged.
std::vector<bool> foldable_runtime_frames(const Profile& profile);

// The class of each stack's cost, indexed by StackId: that of the innermost listed frame below the innermost OCaml one.
std::vector<RuntimeClass> stack_classes(const Profile& profile);

}  // namespace dwell
