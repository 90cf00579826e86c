#pragma once

// Costs by source line and by module.

#include <string>
#include <vector>

#include "analysis/cost.h"

namespace dwell {

struct LineCost {
  Location place;  // Its function, file and line. The line is 0 where it is not known.
  Cost self;
  Cost total;
};

// Those that have a cost, the largest self first. Without stacks, a line's total adds the calls made from it.
std::vector<LineCost> line_costs(const Profile& profile, const Selection& selection = {});

// For each function, the line with the most self cost; only the function where no line is known.
std::vector<Location> hottest_lines(const Profile& profile, const Selection& selection = {});

struct ModuleCost {
  std::string name;
  Cost self;
  Cost total;
};

// By OCaml module, and for other code by program or library. The largest self first.
std::vector<ModuleCost> module_costs(const Profile& profile);

}  // namespace dwell
