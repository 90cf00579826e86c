#pragma once

// The bundled viewer/, as page.cmake defines it.

#include <string_view>

namespace dwell {

struct PageAsset {
  std::string_view text;
  std::string_view sha256;  // As bytes.
};

extern const std::string_view kPageBody;
extern const PageAsset kPageScript;
extern const PageAsset kPageStyle;

}  // namespace dwell
