#include "report/table.h"

#include <algorithm>
#include <utility>

namespace dwell {
namespace {

// With no width to fit, a longer name overflows its column and does not widen it.
constexpr size_t kWidestPadding = 60;
constexpr size_t kMostRowsHeld = 4096;
constexpr size_t kComfortableName = 30;
constexpr size_t kComfortableText = 16;

size_t gap_before(const Column& column) { return column.fit == Fit::kMargin ? 1 : 2; }

Painted render_cell(const Cell& cell, Fit fit, size_t width, const Terminal& terminal) {
  const std::string before = elide_end(cell.before, width / 2);
  const std::string after = display_width(cell.after) <= width / 3 ? cell.after : "";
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
  rows_.push_back({std::move(cells)});
}

void Table::add_remark(std::string text, Style style) { rows_.back().remark = {std::move(text), style}; }

void Table::widen(size_t screen_width) {
  std::vector<size_t>& widths = natural_widths_;
  widths.resize(columns_.size());
  for (size_t column = 0; column < widths.size(); ++column) {
    for (const Row& row : rows_) {
      const Cell& cell = row.cells[column];
      size_t width = display_width(cell.text) + display_width(cell.after);
      for (const PathFrame& frame : cell.path) width += display_width(frame.name) + 3;
      // A cell's trimmings may take only a part of it.
      const size_t before = display_width(cell.before);
      widths[column] = std::max({widths[column], width + before, 2 * before, 3 * display_width(cell.after)});
    }
    if (widths[column] != 0) widths[column] = std::max(widths[column], display_width(columns_[column].title));
    if (screen_width == Terminal::kUnlimited) widths[column] = std::min(widths[column], kWidestPadding);
  }
}

void Table::narrow(std::vector<size_t>& widths, size_t screen_width) const {
  const auto excess = [&] {
    size_t used = 0;
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] != 0) used += widths[column] + gap_before(columns_[column]);
    }
    return used - std::min(used, screen_width);
  };
  const auto shrink = [&](Fit fit, size_t least) {
    for (size_t column = widths.size(); column-- > 0;) {
      if (columns_[column].fit != fit || widths[column] <= least || excess() == 0) continue;
      widths[column] = least == 0 ? 0 : widths[column] - std::min(excess(), widths[column] - least);
    }
  };
  shrink(Fit::kText, std::max(screen_width / 4, kComfortableText));
  shrink(Fit::kName, kComfortableName);
  shrink(Fit::kText, kComfortableText);
  shrink(Fit::kExtra, 0);
  shrink(Fit::kName, kComfortableText);
  shrink(Fit::kText, 0);
  shrink(Fit::kMargin, 0);
  shrink(Fit::kNumber, 0);
}

void Table::print_row(Screen& screen, const std::vector<Cell>& cells, const std::vector<size_t>& widths) const {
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
    if (cell.width != 0) text += std::string(std::exchange(padding, 0), ' ') + cell.text;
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
  for (const Row& row : rows_) {
    print_row(screen, row.cells, widths);
    if (!row.remark.text.empty()) {
      screen.paragraph(row.remark.text, row.remark.style, std::string(widths.front() + 4, ' ') + "→ ");
    }
  }
  rows_.clear();
}

}  // namespace dwell
