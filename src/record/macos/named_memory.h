#pragma once

#include <string>

#include "base/descriptor.h"

namespace dwell {

// Empty shared memory, which only this user can open, by its name. The system would keep it until it restarts, so a
// child waits to remove the name, however dwell ends.
class NamedMemory {
 public:
  // Throws Error.
  NamedMemory();
  NamedMemory(const NamedMemory&) = delete;
  NamedMemory& operator=(const NamedMemory&) = delete;
  ~NamedMemory();

  const std::string& name() const { return name_; }
  const Descriptor& descriptor() const { return memory_; }

 private:
  std::string name_;
  Descriptor lifeline_;
  pid_t remover_ = 0;
  Descriptor memory_;
};

}  // namespace dwell
