#pragma once

// The functions through which jemalloc, tcmalloc and mimalloc can be reached without passing the agent's malloc, and
// a stand-in for each.

#include <cstdint>
#include <span>

namespace dwell::agent {

// Every one takes at most three arguments, all in integer registers.
using EntryFunction = void* (*)(uint64_t, uint64_t, uint64_t);

struct AllocatorEntry {
  const char* name;
  bool is_exported_by_agent;
  EntryFunction stand_in;
  EntryFunction original;  // What the stand-in calls. Set it before any call is sent there.
};

inline constexpr size_t kAllocatorEntryCount = 48;
std::span<AllocatorEntry, kAllocatorEntryCount> allocator_entries();

}  // namespace dwell::agent
