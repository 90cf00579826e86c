#pragma once

// Draws a call tree as an SVG flame graph with its root at the top. A browser can zoom it by a click.

#include <functional>
#include <string>
#include <vector>

#include "analysis/call_tree.h"
#include "base/output.h"

namespace dwell {

// None of the text needs to be printable() or escaped.
struct FlameLook {
  std::string colour;
  std::string detail;  // Follows the name in the tooltip.
};

struct FlameGraph {
  std::string title;
  std::vector<std::string> captions;
  std::vector<FlameLook> legend;
  std::function<FlameLook(uint32_t node)> look;
};

// Recursion is folded only if the picture would be too tall without.
Recursion recursion_for_picture(const CallTree& unfolded);

void write_flame_svg(const Profile& profile, const CallTree& tree, FlameGraph graph, Output& out);

}  // namespace dwell
