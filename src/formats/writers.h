#pragma once

#include "base/output.h"
#include "profile/profile.h"

namespace dwell {

void write_native(const Profile& profile, Output& out);
void write_folded(const Profile& profile, Output& out);
void write_folded_by_thread(const Profile& profile, Output& out);

}  // namespace dwell
