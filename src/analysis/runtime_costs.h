#pragma once

#include <vector>

#include "analysis/cost.h"
#include "analysis/kinds.h"

namespace dwell {

// A line of the user's that led into the runtime.
struct RuntimeCause {
  Location place;  // Its function, file and line. The function is kNone if the stack has none of the user's.
  FunctionId through = kNone;  // The library function that the line called, if it got there through one.
  Cost cost;
};

struct RuntimeCost {
  RuntimeClass runtime_class = RuntimeClass::kOutside;
  Cost cost;
  std::vector<RuntimeCause> causes;  // The costliest first.
};

// The classes that have a cost, the costliest first. They add up to the whole.
std::vector<RuntimeCost> runtime_costs(const Profile& profile, const std::vector<FunctionKind>& kinds,
                                       const Selection& selection = {});

// Whether any function is OCaml's or its runtime's.
bool is_ocaml_profile(const Profile& profile, const std::vector<FunctionKind>& kinds);

}  // namespace dwell
