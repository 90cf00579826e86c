#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "wire/ring.h"

namespace dwell {

// The ring, and the environment that leads an agent to it. The ring has no name: agents open it through dwell's own
// entry in /proc, so it is private to the user, and nothing is left behind.
class AgentLink {
 public:
  AgentLink(const std::string& library, const wire::Settings& settings);
  AgentLink(const AgentLink&) = delete;
  AgentLink& operator=(const AgentLink&) = delete;
  // Agents that outlive the recording stop sampling.
  ~AgentLink();

  wire::Ring& ring() { return *ring_; }
  char* const* environment() const { return environment_.data(); }

 private:
  Descriptor ring_file_;
  Descriptor library_file_;
  wire::Ring* ring_ = nullptr;
  std::vector<char*> environment_;
};

}  // namespace dwell
