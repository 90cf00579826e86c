#pragma once

#include <string>
#include <string_view>

#include "profile/types.h"

namespace dwell {

struct SourceName {
  std::string name;
  Language language = Language::kUnknown;
  std::string parameters;  // C++ only: "(int) const", which tells overloads apart.
};

// The name that the programmer wrote for a C++, Rust or OCaml symbol, with or without Mach-O's leading underscore.
// A compiler's clone (f.cold, f.isra.0) gets its function's name. Any other text comes back as it is.
SourceName demangle(std::string_view symbol);

// `symbol` without the suffixes that mark a clone or a split-off part.
std::string_view without_clone_suffix(std::string_view symbol);

}  // namespace dwell
