#pragma once

#include <sys/ucontext.h>
#include <sys/user.h>

#include "unwind/registers.h"

namespace dwell::unwind {

// From a signal handler's context, and from ptrace.
Registers registers_of(const mcontext_t& context);
Registers registers_of(const user_regs_struct& stopped);

}  // namespace dwell::unwind
