#include "report/annotate/listing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/numbers.h"

namespace dwell {
namespace {

constexpr size_t kTabStop = 4;
constexpr size_t kShareWidth = 7;
// A cost stands out if it is at least this share of the listing's largest.
constexpr double kHotShare = 0.25;

std::string without_tabs(std::string_view text) {
  std::string spaced;
  for (const char letter : text) {
    spaced.append(letter == '\t' ? kTabStop - spaced.size() % kTabStop : 1, letter == '\t' ? ' ' : letter);
  }
  return spaced;
}

std::string right_aligned(const std::string& text, size_t width) {
  return std::string(width - std::min(width, display_width(text)), ' ') + text;
}

}  // namespace

void Listing::add(const SelfAndTotal& cost, std::string place, std::string_view text, Style style) {
  rows_.push_back({cost, std::move(place), printable(without_tabs(text)), style});
}

void Listing::add_gap() { add({}, "⋮", ""); }

void Listing::print(Screen& screen, std::string_view place_title) const {
  const auto cost_text = [&](const Cost& cost) {
    if (cost.weight == 0) return std::string();
    return format_amount(cost.weight, unit_) + right_aligned(format_share(share(cost, whole_)), kShareWidth);
  };
  size_t cost_width = 0;
  size_t place_width = place_title.size();
  int64_t largest = 0;
  for (const Row& row : rows_) {
    cost_width =
        std::max({cost_width, display_width(cost_text(row.cost.self)), display_width(cost_text(row.cost.total))});
    place_width = std::max(place_width, display_width(row.place));
    largest = std::max(largest, row.cost.total.weight);
  }
  cost_width += 2;
  place_width += 2;
  screen.line(right_aligned("Self", cost_width) + right_aligned("Total", cost_width) +
                  right_aligned(std::string(place_title), place_width),
              Style::kDim);

  const Terminal& terminal = screen.terminal();
  const size_t margin = 2 * cost_width + place_width + 2;
  const size_t room = std::max(screen.width(), margin + 20) - margin;
  for (const Row& row : rows_) {
    std::string line;
    for (const Cost& cost : {row.cost.self, row.cost.total}) {
      const bool is_hot = cost.weight != 0 && cost.weight >= kHotShare * largest;
      line += terminal.paint(right_aligned(cost_text(cost), cost_width), is_hot ? Style::kRed : Style::kPlain);
    }
    line += terminal.paint(right_aligned(row.place, place_width), Style::kDim);
    if (!row.text.empty()) line += "  " + terminal.paint(elide_end(row.text, room), row.style);
    screen.line(line);
  }
}

}  // namespace dwell
