#pragma once

#include "profile/profile.h"

namespace dwell {

// Turns the names of the functions in use from symbols into what the programmer wrote.
// Those with the old names stay in the profile's table, unused.
void give_source_names(Profile& profile);

// Whether each location is in some stack, or is some call's caller.
std::vector<bool> locations_in_use(const Profile& profile);

}  // namespace dwell
