#include "report/table.h"

#include <algorithm>
#include <utility>

namespace dwell {
namespace {

// With no width to fit, a longer name overflows its column and does not widen it.
constexpr size_t kWidestPadding = 60;
constexpr size_t kMostRowsHeld = 4096;
constexpr size_t kComfortableName = 32;
constexpr size_t kNarrowestName = 20;
constexpr size_t kNarrowestText = 19;

size_t gap_before(const Column& column) { return column.fit == Fit::kMargin ? 1 : 2; }

size_t natural_width(const Cell& cell) {
  size_t width = 0;
  for (const std::string* part : {&cell.before, &cell.text, &cell.after})
    width += part->empty() ? 0 : display_width(*part);
  for (const PathFrame& frame : cell.path) width += std::max<size_t>(display_width(frame.name), 1) + 3;
  return cell.path.empty() ? width : width - 3;
}

Painted render_cell(const Cell& cell, Fit fit, size_t width, const Terminal& terminal) {
  const size_t natural = natural_width(cell);
  const bool fits = natural <= width;
  if (fits && !terminal.colour && cell.path.empty()) return {cell.before + cell.text + cell.after, natural};
  const std::string before = fits ? cell.before : elide_middle(cell.before, width / 2);
  const std::string after = fits || display_width(cell.after) <= width / 4 ? cell.after : "";
  const size_t trimmings = display_width(before) + display_width(after);
  const size_t room = width - trimmings;
  Painted body = fit_path(cell.path, room, terminal);
  if (cell.path.empty()) {
    const std::string text = fit == Fit::kName ? shorten_name(cell.text, room) : elide_middle(cell.text, room);
    body = {terminal.paint(text, cell.style), display_width(text)};
  }
  return {terminal.paint(before, Style::kDim) + body.text + terminal.paint(after, Style::kDim), body.width + trimmings};
}

}  // namespace

void Table::add_row(std::vector<Cell> cells) {
  cells.resize(columns_.size());
  rows_.push_back(std::move(cells));
}

void Table::widen(size_t screen_width) {
  natural_widths_.resize(columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column) {
    size_t& width = natural_widths_[column];
    for (const std::vector<Cell>& row : rows_) {
      if (row.size() == columns_.size()) width = std::max(width, natural_width(row[column]));
    }
    if (width != 0) width = std::max(width, display_width(columns_[column].title));
    if (screen_width == Terminal::kUnlimited) width = std::min(width, kWidestPadding);
  }
}

void Table::narrow(std::vector<size_t>& widths, size_t screen_width) const {
  const auto excess = [&](size_t name_width, size_t text_width) {
    size_t used = 0;
    for (size_t column = 0; column < widths.size(); ++column) {
      const Fit fit = columns_[column].fit;
      const size_t cap = fit == Fit::kName ? name_width : fit == Fit::kText ? text_width : SIZE_MAX;
      if (widths[column] != 0) used += std::min(widths[column], cap) + gap_before(columns_[column]);
    }
    return used - std::min(used, screen_width);
  };
  const auto drop = [&](Fit fit, size_t name_width) {
    for (size_t column = widths.size(); column-- > 0;) {
      if (columns_[column].fit == fit && excess(name_width, kNarrowestText) != 0) widths[column] = 0;
    }
  };
  const auto shrink = [&](Fit fit, size_t least) {
    for (size_t column = widths.size(); column-- > 0;) {
      if (columns_[column].fit != fit || widths[column] <= least) continue;
      widths[column] -= std::min(excess(SIZE_MAX, SIZE_MAX), widths[column] - least);
    }
  };
  drop(Fit::kExtra, kComfortableName);
  drop(Fit::kText, kNarrowestName + 4);
  drop(Fit::kMargin, kNarrowestName);
  drop(Fit::kNumber, kNarrowestName);
  shrink(Fit::kText, std::max(screen_width / 4, kNarrowestText));
  shrink(Fit::kName, kComfortableName);
  shrink(Fit::kText, kNarrowestText);
  shrink(Fit::kName, kNarrowestName);
}

void Table::print_row(Screen& screen, const std::vector<Cell>& cells, const std::vector<size_t>& widths) const {
  if (cells.size() != columns_.size())
    return screen.line(render_cell(cells[0], Fit::kName, screen.width(), screen.terminal()).text);
  std::string text;
  size_t padding = 0;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (widths[column] == 0) continue;
    const Fit fit = columns_[column].fit;
    const size_t room = screen.width() == Terminal::kUnlimited ? screen.width() : widths[column];
    const Painted cell = render_cell(cells[column], fit, room, screen.terminal());
    const size_t spare = widths[column] - std::min(widths[column], cell.width);
    const bool to_the_right = fit == Fit::kNumber || fit == Fit::kExtra;
    padding += gap_before(columns_[column]) + (to_the_right ? spare : 0);
    if (cell.width != 0) text.append(std::exchange(padding, 0), ' ').append(cell.text);
    padding += to_the_right ? 0 : spare;
  }
  screen.line(text);
}

void Table::print_if_long(Screen& screen) {
  if (rows_.size() >= kMostRowsHeld) print(screen);
}

void Table::print(Screen& screen) {
  if (rows_.empty()) return;
  const bool is_first = natural_widths_.empty();
  widen(screen.width());
  std::vector<size_t> widths = natural_widths_;
  narrow(widths, screen.width());
  std::vector<Cell> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.push_back({column.title, Style::kDim});
  if (is_first && std::ranges::any_of(titles, [](const Cell& title) { return !title.text.empty(); })) {
    print_row(screen, titles, widths);
  }
  for (const std::vector<Cell>& row : rows_) print_row(screen, row, widths);
  rows_.clear();
}

}  // namespace dwell
