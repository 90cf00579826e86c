#pragma once

#include <sys/uio.h>

#include <span>

#include "agent/own_memory.h"

namespace dwell::agent {

// Copies from memory that another thread may unmap at this very moment. Returns how many bytes it could.
size_t copy_unsteady(std::span<const iovec> sources, std::span<uint8_t> destination);

}  // namespace dwell::agent
