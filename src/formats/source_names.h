#pragma once

#include <span>

#include "profile/profile.h"

namespace dwell {

// Turns each function's name from a symbol into what the programmer wrote.
void give_source_names(std::span<Function> functions);

// The same for the functions of a profile. Those with the old names stay in its table, unused.
void demangle_functions(Profile& profile);

}  // namespace dwell
