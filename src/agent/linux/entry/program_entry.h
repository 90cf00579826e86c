#pragma once

#include <optional>

#include "wire/records.h"

namespace dwell::agent {

// How the program that exec would run for `path` can be sampled; nothing if there is no such file.
// It allocates nothing, so it is safe after vfork.
std::optional<wire::Entry> entry_for(const char* path);

}  // namespace dwell::agent
