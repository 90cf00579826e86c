#pragma once

#include "unwind/registers.h"

namespace dwell::agent {

// Why a program must not be given the inserted library. dyld aborts a process that cannot load it, and the kernel kills
// a protected one that gives its task port away.
enum class Obstacle {
  kNone,
  kUnknownFile,
  kOtherProcessor,  // It would run as arm64e, or under Rosetta.
  kProtected,       // It is part of the system, has the hardened runtime, checks its libraries, or is setuid.
};

// For a program, or a script's interpreter, and a library built for `cpu`. It is safe after a fork.
Obstacle obstacle_in(const char* path, unwind::Cpu cpu = unwind::kHost.cpu);

}  // namespace dwell::agent
