#pragma once

#include <span>
#include <string>

#include "record/calls/windows.h"

namespace dwell::calls {

// The plan, as wire::PlanHeader describes it. Window N counts as the callee `first_callee + N`.
std::string write_plan(std::span<const Window> windows, uint32_t first_callee);

}  // namespace dwell::calls
