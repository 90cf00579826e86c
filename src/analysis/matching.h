#pragma once

#include <string>

#include "profile/profile.h"

namespace dwell {

// The two metrics of a paired profile.
inline constexpr size_t kOldMetric = 0;
inline constexpr size_t kNewMetric = 1;

// Two profiles as one, with the metrics kOldMetric and kNewMetric, so that any analysis can be run on either side and
// gives the same ids. Each sample weighs nothing on the other side. It always has stacks, and no call edges.
//
// Functions match by name, whatever has become of their addresses, lines and build. Namesakes that cannot be told
// apart across two builds (closures whose lines moved, unnamed code) are pooled, so nothing moves between them.
// Where the two hold different numbers of runs, both are scaled to one run, and a note says so.
//
// Throws Error, naming the two paths, if the chosen metrics cannot be compared.
Profile pair_profiles(const Profile& old_profile, const std::string& old_path, const Profile& new_profile,
                      const std::string& new_path);

}  // namespace dwell
