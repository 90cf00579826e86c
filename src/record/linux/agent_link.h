#pragma once

#include <string>
#include <vector>

#include "record/shared_ring.h"

namespace dwell {

// The ring, and the environment that leads an agent to it. The ring has no name: agents open it through dwell's own
// entry in /proc, so it is private to the user, and nothing is left behind.
class AgentLink {
 public:
  AgentLink(const std::string& library, const wire::Settings& settings);

  wire::Ring& ring() { return ring_.get(); }
  char* const* environment() const { return environment_.data(); }

 private:
  Descriptor ring_file_;
  Descriptor library_file_;
  SharedRing ring_;
  std::vector<char*> environment_;
};

}  // namespace dwell
