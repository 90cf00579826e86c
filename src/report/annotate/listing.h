#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/cost.h"
#include "report/screen.h"

namespace dwell {

// Lines of source or of machine code, each behind its self and total cost.
class Listing {
 public:
  Listing(Unit unit, const Cost& whole) : unit_(unit), whole_(whole) {}

  // `place` is a line's number or an address. `text` need not be printable().
  void add(const SelfAndTotal& cost, std::string place, std::string_view text, Style style = Style::kPlain);
  void add_gap();
  void print(Screen& screen, std::string_view place_title) const;

 private:
  struct Row {
    SelfAndTotal cost;
    std::string place;
    std::string text;
    Style style;
  };

  Unit unit_;
  Cost whole_;
  std::vector<Row> rows_;
};

}  // namespace dwell
