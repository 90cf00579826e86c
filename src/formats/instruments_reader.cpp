// What Edit > Deep Copy gives for a call tree in Instruments: columns between tabs, with the symbol last and indented.

#include <algorithm>

#include "base/error.h"
#include "formats/frames.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

std::vector<std::string_view> tabbed_columns(std::string_view line) {
  std::vector<std::string_view> columns;
  while (!line.empty() && columns.size() < 100) columns.push_back(take_until(line, "\t"));
  return columns;
}

// "846.00 ms", "1.2 Gc", or with no unit milliseconds. A unit of the other kind would be another metric.
std::pair<Metric, int64_t> parse_instruments_weight(std::string_view cell) {
  const std::string shown = excerpt(cell);
  const size_t length = std::min(cell.find_first_not_of("0123456789.,"), cell.size());
  std::string number(cell.substr(0, length));
  // Some regions write a decimal comma. Instruments gives at most two decimals, so it is no thousands separator.
  if (const size_t comma = number.rfind(','); comma != std::string::npos && number.size() - comma <= 3) {
    std::ranges::replace(number, '.', '_');
    number[comma] = '.';
  }
  cell.remove_prefix(length);
  consume(cell, "\u202f");
  const std::string_view unit_name = cell.empty() ? "ms" : take_word(cell);
  ScaledUnit unit = unit_named(unit_name);
  if (unit.unit == Unit::kCount) {
    unit.scale = unit_name == "Gc"       ? 1'000'000'000
                 : unit_name == "Mc"     ? kMillion
                 : unit_name == "Kc"     ? 1000
                 : unit_name == "cycles" ? 1
                                         : 0;
  }
  const std::optional<int64_t> weight = parse_decimal(number, unit.scale);
  if (!weight || unit.scale == 0 || unit.unit == Unit::kBytes) fail("{} is not a time or a number of cycles", shown);
  return {{unit.unit == Unit::kCount ? "cycles" : "cpu", unit.unit}, *weight};
}

}  // namespace

bool is_instruments(std::string_view head) {
  const std::string_view line = first_line(head);
  return contains(line, "Symbol Name") &&
         (contains(line, "Weight") || contains(line, "Self") || contains(line, "Bytes Used"));
}

Profile read_instruments(Input& input, const ReadOptions& /*options*/) {
  std::string_view line;
  input.next_line(line);
  const std::vector<std::string_view> titles = tabbed_columns(line);
  const size_t width = titles.size();
  if (!titles.back().starts_with("Symbol Name"))
    fail("a copy from Instruments must keep its tabs, and its symbols last");
  // Totals are rounded, so differences between them would be noise.
  const size_t self =
      std::ranges::find_if(titles, [](std::string_view title) { return title.starts_with("Self"); }) - titles.begin();
  if (self == width) fail("it has no Self Weight column; show that column in Instruments, and copy again");

  Profile profile;
  std::vector<std::pair<size_t, StackId>> open;  // With their indents.
  while (input.next_line(line)) {
    const std::string plain = with_plain_spaces(line);
    const std::vector<std::string_view> cells = tabbed_columns(plain);
    if (cells.size() != width) fail("it has {} columns between tabs, and the titles have {}", cells.size(), width);
    const std::string_view name = trim_start(cells.back());
    const size_t indent = cells.back().size() - name.size();
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    const LocationId frame = add_function_location(profile, {.name = std::string(name)});
    open.emplace_back(indent, profile.add_frame(open.empty() ? kNone : open.back().second, frame));

    if (trim(cells[self]) == "-") continue;
    const auto [metric, weight] = parse_instruments_weight(trim(cells[self]));
    if (weight == 0) continue;
    // Instruments samples once a millisecond, or once in a million cycles, unless told otherwise.
    add_blank_sample(profile, {.stack = open.back().second, .count = std::max<uint64_t>(1, weight / kMillion)});
    set_last_weight(profile, metric, weight);
  }
  if (profile.samples.empty()) fail("no row has a self weight; use Edit > Deep Copy on the tree's root");
  return profile;
}

}  // namespace dwell
