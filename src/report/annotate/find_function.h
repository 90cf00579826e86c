#pragma once

#include <string>
#include <vector>

#include "analysis/functions.h"

namespace dwell {

// The one function with a cost that `wanted` names: by its whole name, or else by its last parts (`descend` for
// Ledger.descend), or else by a regular expression. NAME@FILE or NAME@LIBRARY tells apart those of one name.
// Throws Error, listing the candidates if there are several.
FunctionId find_function(const Profile& profile, const std::vector<FunctionCost>& costs, const std::string& wanted);

}  // namespace dwell
