#include "agent/linux/libc.h"

#include <dlfcn.h>

namespace dwell::agent {

const Libc& libc() {
#define DWELL_FIND(name) reinterpret_cast<decltype(Libc::name)>(dlsym(RTLD_NEXT, #name)),
  static const Libc functions = {DWELL_LIBC_FUNCTIONS(DWELL_FIND)};
#undef DWELL_FIND
  return functions;
}

}  // namespace dwell::agent
