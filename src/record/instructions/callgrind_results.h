#pragma once

#include <span>

#include "profile/profile.h"

namespace dwell {

// Adds what callgrind wrote, with addresses, for the processes of one run. Functions get the names that every other
// mode gives them, which say more than their symbols do.
void add_callgrind_results(Profile& target, std::span<const Profile> dumps);

}  // namespace dwell
