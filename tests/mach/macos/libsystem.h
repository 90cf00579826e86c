#pragma once

#include <string>

#include "mach/macos/kernel.h"

namespace fake {

// The address of what macOS's C library has under this name, made of Linux's; 0 if the stand-in lacks it.
Word libsystem_symbol(const std::string& name);

}  // namespace fake
