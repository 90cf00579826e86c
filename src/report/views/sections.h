#pragma once

// The parts that the summary shares with views of their own. The summary's are shorter.

#include <vector>

#include "analysis/runtime_costs.h"
#include "report/views.h"

namespace dwell {

enum class Length { kShort, kFull };

void print_runtime_section(const View& view, const std::vector<RuntimeCost>& costs, const Cost& whole, Length length);
void print_waits_section(const View& view, Length length);
void print_regions_section(const View& view, Length length);

}  // namespace dwell
