#pragma once

#include "base/output.h"
#include "report/page/site_tree.h"
#include "report/page/subject.h"
#include "report/page/tracks.h"

namespace dwell {

// All of the page's data but the columns and the sources, as JSON: the Header of viewer/src/data/profile.ts.
// It numbers the functions and files that no stack holds.
void write_page_header(const PageSubject& subject, SiteTree& tree, const Tracks& tracks, Output& out);

}  // namespace dwell
