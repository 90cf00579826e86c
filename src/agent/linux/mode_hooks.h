#pragma once

#include <csignal>
#include <cstdint>

#include "unwind/registers.h"

namespace dwell::agent {

// Where a mode that changes the program's code takes part in the core's work. Its constructor sets them.
struct ModeHooks {
  // In a new thread, before its routine.
  void (*begin_thread)() = nullptr;
  // In the signal handler: turns registers in code that the mode made into ones that can be unwound.
  void (*translate_sample)(unwind::Registers& registers) = nullptr;
  // Stands in for the C library's sigaction().
  int (*set_action)(int number, const struct sigaction* wanted, struct sigaction* previous) = nullptr;
};

inline constinit ModeHooks mode_hooks;

}  // namespace dwell::agent
