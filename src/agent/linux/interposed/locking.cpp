#include <sys/mman.h>

#include <cerrno>

#include "agent/linux/libc.h"
#include "agent/linux/reserved_memory.h"

DWELL_INTERPOSE int mlockall(int flags) noexcept {
  const int earlier_errno = errno;
  const long error = dwell::agent::lock_programs_memory(flags);
  errno = error != 0 ? -error : earlier_errno;
  return error != 0 ? -1 : 0;
}
