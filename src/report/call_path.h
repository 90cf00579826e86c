#pragma once

#include <string>
#include <vector>

#include "report/terminal.h"

namespace dwell {

struct PathFrame {
  std::string name;  // Printable. Empty for frames that are already left out.
  Style style = Style::kPlain;
  bool is_own = false;
};

// Text with its colours, and the columns that it takes.
struct Painted {
  std::string text;
  size_t width = 0;
};

// Frames from the outermost, as "main › … › parse › memcpy", in at most `width` columns. The last frame and the user's
// innermost are kept longest.
Painted fit_path(const std::vector<PathFrame>& path, size_t width, const Terminal& terminal);

}  // namespace dwell
