#pragma once

#include <string>
#include <vector>

#include "base/output.h"
#include "report/page/site_tree.h"
#include "report/page/subject.h"

namespace dwell {

// The lines around those that have samples, as JSON: the Sources of viewer/src/data/profile.ts.
// Returns the paths of the files that it took text from.
std::vector<std::string> write_page_sources(const PageSubject& subject, SiteTree& tree,
                                            const std::vector<std::string>& source_folders, Output& out);

}  // namespace dwell
