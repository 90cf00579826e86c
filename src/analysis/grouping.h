#pragma once

// Sums over the stack tree, by any property of a frame: its function, its line, its module, the call that made it.

#include <cstdint>
#include <vector>

#include "analysis/cost.h"

namespace dwell {

// Puts each node of the stack tree in one of `count` groups.
struct Grouping {
  std::vector<uint32_t> of_stack;
  size_t count = 0;
};

// Groups are FunctionIds.
Grouping group_by_function(const Profile& profile);
Grouping group_by_location(const Profile& profile, const std::vector<uint32_t>& group_of_location, size_t count);

// For each stack node, whether a frame above it is in the same group.
std::vector<bool> repeated_frames(const Profile& profile, const Grouping& grouping);

// A sample counts once in a group's total, however many of its frames are in the group.
// Samples with an empty stack are the self and total of that node's group.
std::vector<SelfAndTotal> group_costs(const Profile& profile, const Grouping& grouping, const Selection& selection);

// Two ids as one key of a hash table, mixed so that its low bits differ.
inline uint64_t pair_key(uint32_t first, uint32_t second) {
  const uint64_t key = (uint64_t{first} << 32 | second) * 0x9e3779b97f4a7c15;
  return key ^ key >> 32;
}

}  // namespace dwell
