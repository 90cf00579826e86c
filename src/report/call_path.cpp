#include "report/call_path.h"

#include <algorithm>
#include <map>

namespace dwell {
namespace {

constexpr std::string_view kCalls = " › ";
constexpr size_t kGapWidth = 4;
constexpr size_t kShortestPathName = 32;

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
  const size_t name_width = std::max(width / 2, kShortestPathName);
  const size_t alone = last == 0 ? width : width - std::min(width, kGapWidth);
  ShownFrames shown = {{last, shorten_name(path[last].name, std::min(alone, std::max(2 * width / 3, name_width)))}};
  const auto show = [&](size_t index, bool may_cut = false) {
    if (shown.contains(index) || path[index].name.empty()) return true;
    const std::string name = shorten_name(path[index].name, name_width);
    shown[index] = name;
    const size_t excess = std::max(join_frames(path, shown, {}).width, width) - width;
    if (excess == 0 || (may_cut && display_width(name) >= excess + kShortestPathName / 2)) {
      shown[index] = shorten_name(name, display_width(name) - excess);
      return true;
    }
    shown.erase(index);
    return false;
  };

  size_t whole_width = 0;
  for (const PathFrame& frame : path)
    whole_width += display_width(kCalls) + std::max<size_t>(display_width(frame.name), 1);
  if (whole_width <= width + display_width(kCalls)) {
    for (size_t index = 0; index <= last; ++index) {
      if (!path[index].name.empty()) shown[index] = path[index].name;
    }
    return join_frames(path, shown, terminal);
  }

  size_t innermost_own = last;
  while (innermost_own != 0 && !path[innermost_own].is_own) --innermost_own;
  show(innermost_own, true);
  const auto outermost_own = std::ranges::find_if(path, &PathFrame::is_own);
  show(outermost_own == path.end() ? 0 : outermost_own - path.begin());
  // What the user's code called says more than the library's insides.
  show(std::min(innermost_own + 1, last));
  for (const bool only_own : {true, false}) {
    for (size_t index = last; index-- > 0;) {
      if ((path[index].is_own || !only_own) && !show(index)) break;
    }
  }
  for (auto& [index, name] : shown) {
    const size_t spare = width - std::min(width, join_frames(path, shown, {}).width);
    name = shorten_name(path[index].name, display_width(name) + spare);
  }
  return join_frames(path, shown, terminal);
}

}  // namespace dwell
