#pragma once

#include <atomic>

#include "agent/linux/entry/environment.h"
#include "wire/ring.h"

namespace dwell::agent {

// The agent's place in the recording. There is one for each process, as there is one set of signal handlers.
struct Process {
  wire::Ring* ring = nullptr;  // Null if the agent found no recording, and so only passes calls on.
  AgentPaths paths = {};
  uint32_t serial = 0;
  int pid = 0;
  std::atomic<bool> sampling = false;
  std::atomic<bool> paused = false;  // By the program itself, whose samples the recorder then leaves out.

  bool is_recording() const {
    return sampling.load(std::memory_order_relaxed) && !ring->closed.load(std::memory_order_relaxed);
  }
  // False in a child of vfork, which shares this memory and must leave it alone.
  bool is_current() const;
  // False where a change of user or root, or the recorder's end, has put the agent's files out of reach, or
  // where a child could not spare the memory.
  bool can_pass_on_agent() const;

  // Tells the recorder of a process. If it is to attach, waits a moment for it to do so.
  void announce_child(const wire::ChildRecord& child, const char* path) const;
};

extern constinit Process process;

// Stops all sampling from inside, for good, and asks the recorder to go on from outside.
void hand_over_to_recorder();

}  // namespace dwell::agent
