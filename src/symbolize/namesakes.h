#pragma once

#include <vector>

#include "symbolize/named_code.h"

namespace dwell {

// Makes the definitions of one function equal, and gives different functions different names. A name grows only
// where it clashes, and only by what helps: its parameters, its file, its line, and at last a number.
void tell_namesakes_apart(std::vector<Definition>& definitions);

// The same for functions whose names are still symbols, in any modules. Sets their names and languages.
void demangle_functions(std::vector<Function>& functions, const Profile& profile);

}  // namespace dwell
