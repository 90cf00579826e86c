#include "record/shared_ring.h"

#include <sys/mman.h>

#include "base/error.h"

namespace dwell {

SharedRing::SharedRing(const Descriptor& memory, const wire::Settings& settings) {
  if (!memory || ftruncate(memory.get(), sizeof(wire::Ring)) != 0) {
    fail_errno("cannot make {} MB of shared memory", sizeof(wire::Ring) >> 20);
  }
  void* mapped = mmap(nullptr, sizeof(wire::Ring), PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (mapped == MAP_FAILED) fail_errno("cannot map shared memory");
  ring_ = static_cast<wire::Ring*>(mapped);
  ring_->settings = settings;
}

SharedRing::~SharedRing() {
  ring_->closed = true;
  munmap(ring_, sizeof(wire::Ring));
}

}  // namespace dwell
