#pragma once

#include <string_view>

#include "binary/marshal.h"

namespace dwell {

// The compiler's type for an identifier changes between releases, but its only string is always the name.
inline std::string_view ident_name(MarshalValue ident) {
  if (ident.is_string()) return ident.string();
  for (size_t i = 0; ident.is_block() && i < ident.size(); ++i) {
    if (ident.field(i).is_string()) return ident.field(i).string();
  }
  return {};
}

}  // namespace dwell
