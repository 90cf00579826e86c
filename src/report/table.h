#pragma once

#include <string>
#include <vector>

#include "report/call_path.h"
#include "report/screen.h"

namespace dwell {

// How a column is aligned, and how it gives way on a narrow terminal.
enum class Fit {
  kNumber,  // To the right.
  kMargin,  // Close behind the number before it.
  kExtra,   // A number that is left out when room is short.
  kText,    // Loses its middle.
  kName,    // A function's name or a call path, which gets what the others leave.
};

struct Column {
  std::string title;
  Fit fit = Fit::kNumber;
};

// Its text must be printable().
struct Cell {
  std::string text;
  Style style = Style::kPlain;
  std::string before;  // Such as the lines of a tree. It is dim, like `after`, which is left out when room is short.
  std::string after;
  std::vector<PathFrame> path;  // Shown in place of `text`.
};

// Aligned columns that fit the terminal. A column with nothing in it is left out.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Missing cells at the end are empty, so no cells make a blank line.
  void add_row(std::vector<Cell> cells);
  // A name or path that runs across the columns.
  void add_wide_row(Cell cell) { rows_.push_back({std::move(cell)}); }
  // Prints the rows added so far, and forgets them. Later rows follow under the same titles.
  void print(Screen& screen);
  // For a loop that adds rows without limit, to keep its memory bounded.
  void print_if_long(Screen& screen);

 private:
  void widen(size_t screen_width);
  void narrow(std::vector<size_t>& widths, size_t screen_width) const;
  void print_row(Screen& screen, const std::vector<Cell>& cells, const std::vector<size_t>& widths) const;

  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<size_t> natural_widths_;  // Of all rows so far, printed or not.
};

}  // namespace dwell
