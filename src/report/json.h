#pragma once

#include "base/output.h"
#include "profile/profile.h"
#include "report/views.h"

namespace dwell {

// Every function and thread, with no limit. The tree, callers, graph, lines and modules views each add their table.
void write_json_report(const Profile& profile, const ViewOptions& options, Output& out);

}  // namespace dwell
