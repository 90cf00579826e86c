#pragma once

#include "base/output.h"
#include "profile/profile.h"

namespace dwell {

void write_native(const Profile& profile, Output& out);
void write_folded(const Profile& profile, Output& out);
void write_folded_by_thread(const Profile& profile, Output& out);
void write_pprof(const Profile& profile, Output& out);
void write_callgrind(const Profile& profile, Output& out);
void write_speedscope(const Profile& profile, Output& out);
void write_firefox(const Profile& profile, Output& out);

}  // namespace dwell
