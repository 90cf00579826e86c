#include "report/call_path.h"

#include <algorithm>
#include <map>

namespace dwell {
namespace {

constexpr std::string_view kCalls = " › ";
constexpr size_t kShortestPathName = 24;

// The frames to show, by their place in the path.
using ShownFrames = std::map<size_t, std::string>;

Painted join_frames(const std::vector<PathFrame>& path, const ShownFrames& shown, const Terminal& terminal) {
  Painted joined;
  const auto append = [&](std::string_view text, Style style) {
    joined.text += terminal.paint(text, style);
    joined.width += display_width(text);
  };
  size_t next = 0;
  for (const auto& [index, name] : shown) {
    if (next != 0) append(kCalls, Style::kDim);
    if (index != next) append("… › ", Style::kDim);
    append(name, path[index].style);
    next = index + 1;
  }
  return joined;
}

}  // namespace

Painted fit_path(const std::vector<PathFrame>& path, size_t width, const Terminal& terminal) {
  if (path.empty()) return {};
  const size_t last = path.size() - 1;
  const size_t name_width = std::max(width / std::min<size_t>(path.size(), 3), kShortestPathName);
  const size_t last_width = std::min(std::max(width / std::min<size_t>(path.size(), 2), kShortestPathName),
                                     last == 0 ? width : width - std::min<size_t>(width, 4));
  ShownFrames shown = {{last, shorten_name(path[last].name, last_width)}};
  const auto show = [&](size_t index) {
    if (shown.contains(index) || path[index].name.empty()) return true;
    shown[index] = shorten_name(path[index].name, name_width);
    if (join_frames(path, shown, {}).width <= width) return true;
    shown.erase(index);
    return false;
  };

  size_t innermost_own = last;
  while (innermost_own != 0 && !path[innermost_own].is_own) --innermost_own;
  show(innermost_own);
  show(0);
  // What the user's code called says more than the library's insides.
  show(std::min(innermost_own + 1, last));
  for (const bool only_own : {true, false}) {
    for (size_t index = last; index-- > 0;) {
      if ((path[index].is_own || !only_own) && !show(index)) break;
    }
  }
  return join_frames(path, shown, terminal);
}

}  // namespace dwell
