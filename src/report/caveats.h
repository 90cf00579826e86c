#pragma once

// What a reader must know before trusting a profile's numbers, as sentences. They are not yet printable().

#include <string>
#include <vector>

#include "profile/profile.h"

namespace dwell {

// The profile's notes, then each loss: a file cut short, dropped samples, incomplete stacks, time without samples.
std::vector<std::string> caveats(const Profile& profile);

// The same in two lists. A small loss is under 1% of the profile.
struct Caveats {
  std::vector<std::string> warnings;
  std::vector<std::string> small_losses;
};
Caveats sorted_caveats(const Profile& profile);

// For a profile in which nothing weighs anything.
std::string why_empty(const Profile& profile);

// Whether a CPU profile misses most of the time that its program took.
bool mostly_waits(const Profile& profile);

}  // namespace dwell
