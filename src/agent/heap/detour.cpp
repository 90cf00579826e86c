#include "agent/heap/detour.h"

#include <cstring>

#include "agent/heap/host.h"

namespace dwell::agent {

bool Detour::lay(uint64_t function, const void* target) {
#if defined(__x86_64__)
  jump_ = {{0xff, 0x25, 2, 0, 0, 0}, target};  // jmp *2(%rip)
#else
  jump_ = {{0x50, 0, 0, 0x58, 0, 0x02, 0x1f, 0xd6}, target};  // ldr x16, .+8; br x16
#endif
  std::memcpy(&original_, reinterpret_cast<const void*>(function), sizeof original_);
  if (!host::overwrite(function, &jump_, sizeof jump_)) return false;
  function_ = function;
  return true;
}

void Detour::lift() const {
  if (function_ != 0) host::overwrite(function_, &original_, sizeof original_);
}

void Detour::lay_again() const {
  if (function_ != 0) host::overwrite(function_, &jump_, sizeof jump_);
}

}  // namespace dwell::agent
