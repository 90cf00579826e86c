#pragma once

// The parts of the summary. Some are also views of their own, at full length.

#include <vector>

#include "analysis/runtime_costs.h"
#include "report/views.h"

namespace dwell {

enum class Length { kShort, kFull };

void print_runtime_section(const View& view, const std::vector<RuntimeCost>& costs, Length length);
// `stacked` is the profile with stacks, and `most` the rows that there is room for.
void print_paths_section(const View& view, const Profile& stacked, const Selection& selection, size_t most);
void print_waits_section(const View& view, Length length);
void print_regions_section(const View& view, Length length);

}  // namespace dwell
