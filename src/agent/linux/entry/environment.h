#pragma once

// The agent travels in the environment, yet the program never sees it there. Its variables stand around the program's
// own, which stay untouched: ASan reads the first of two with one name, and the loader the last. The agent removes
// them as it starts, and adds them again for each child.

#include <cstddef>
#include <span>

namespace dwell::agent {

struct AgentPaths {
  const char* library;
  const char* ring;
};

// How many words add_agent() needs.
size_t words_to_add_agent(char* const* environment, const AgentPaths& paths);

// Builds, in `space`, `environment` with the agent added.
char** add_agent(char* const* environment, const AgentPaths& paths, std::span<char*> space);

// Whether another recording already claims the program.
bool has_agent(char* const* environment);

// Undoes add_agent(), or a shell's assignments to the two variables below, in place.
// Returns the ring's path, or null if there is nothing to undo.
const char* remove_agent(char** environment, const char* library);

inline constexpr const char* kPreloadName = "LD_PRELOAD=";
inline constexpr const char* kRingName = "DWELL_RING=";

}  // namespace dwell::agent
