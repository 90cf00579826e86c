#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "profile/profile.h"

namespace dwell::test {

// Weights by stack, root first and joined by ';'.
using Folded = std::map<std::string, int64_t>;

Folded parse_folded(const std::string& text);
// In the profile's chosen metric, without stacks that weigh nothing.
Folded fold(const Profile& profile);
// A profile of nanoseconds, with one sample of each stack.
Profile unfold(const Folded& stacks);

int64_t total_of(const Folded& stacks);
// The percentage of the weight in stacks that hold these adjacent frames ("f" or "f;g").
double share_of(const Folded& stacks, const std::string& frames);

}  // namespace dwell::test
