#pragma once

#include <string>
#include <string_view>

#include "formats/input.h"
#include "formats/read.h"

namespace dwell {

struct Format {
  std::string_view name;
  bool (*matches)(std::string_view head);
  Profile (*read)(Input&, const ReadOptions&);
  bool gives_source_names = false;  // Otherwise its functions are named by their symbols.
};

struct Detected {
  const Format* format = nullptr;
  std::string note;  // About lines that were passed over.
};

// Knows a file by its first bytes, and moves `input` past any prompts or warnings above the profile. Throws Error.
Detected detect_format(Input& input);

}  // namespace dwell
