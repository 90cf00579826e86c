#pragma once

#include <string>

#include "report/page/site_tree.h"
#include "report/page/subject.h"
#include "report/page/tracks.h"

namespace dwell {

// The page counts time in these.
inline constexpr int64_t kPageTickNs = 1000;

// The sites, nodes and samples as columns of zigzag varints, gzipped, in base64. viewer/src/data reads them.
std::string pack_columns(const PageSubject& subject, const SiteTree& tree, const Tracks& tracks);

}  // namespace dwell
