#pragma once

#include <string>
#include <vector>

#include "analysis/functions.h"
#include "analysis/kinds.h"
#include "report/table.h"

namespace dwell {

// Turns the parts of one profile into the cells of tables, so that every view shows them alike.
class Cells {
 public:
  explicit Cells(const Profile& profile);

  const Profile& profile() const { return profile_; }
  const std::vector<FunctionKind>& kinds() const { return kinds_; }

  static Cell share(const Cost& part, const Cost& whole, Style style = Style::kPlain);
  static Cell margin(const Cost& part, const Cost& whole);
  Cell amount(double weight) const;
  // These are empty where calls were not counted.
  static Cell calls(std::optional<uint64_t> count);
  Cell per_call(const Cost& total, std::optional<uint64_t> count) const;
  Cell per_call(FunctionId function) const;

  Cell name(FunctionId function) const;
  // file:line, or failing that where its function is.
  Cell place(const Location& location) const;
  // Where it is defined, or failing that its library.
  Cell source(FunctionId function) const;

  PathFrame frame(FunctionId function, bool folded = false) const;
  // Without the frames that only start a program or thread.
  Cell path(const std::vector<FunctionId>& functions, bool reaches_root = true) const;

 private:
  const Profile& profile_;
  std::vector<FunctionKind> kinds_;
  std::vector<FunctionCost> net_costs_;  // Without the cost of counting. Empty if no calls were counted.
};

// Follows the name of a function whose recursive calls were folded.
inline constexpr std::string_view kFoldedMark = " ↻";

}  // namespace dwell
