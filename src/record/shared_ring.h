#pragma once

#include "base/descriptor.h"
#include "wire/ring.h"

namespace dwell {

// The recorder's mapping of the ring.
class SharedRing {
 public:
  // `memory` is empty, or else failed to open. Throws Error.
  SharedRing(const Descriptor& memory, const wire::Settings& settings);
  SharedRing(const SharedRing&) = delete;
  SharedRing& operator=(const SharedRing&) = delete;
  // Agents that outlive the recording stop sampling.
  ~SharedRing();

  wire::Ring& get() { return *ring_; }

 private:
  wire::Ring* ring_;
};

}  // namespace dwell
