#pragma once

#include <string>

#include "base/output.h"
#include "profile/profile.h"
#include "report/diff/diff_report.h"

namespace dwell {

// SVG, coloured by each function's kind.
void write_flame_graph(const Profile& profile, const std::string& path, Output& out);

// SVG, red where the cost grew and blue where it shrank. Each frame's own part is as wide as on its wider side.
void write_diff_flame_graph(const DiffReport& report, Output& out);

// The call graph of the costliest functions, for Graphviz.
void write_dot(const Profile& profile, const std::string& path, Output& out);

}  // namespace dwell
