#pragma once

#include <spawn.h>

// What macOS adds to <spawn.h>.
extern "C" int posix_spawnattr_getbinpref_np(const posix_spawnattr_t* attributes, size_t count, int* types,
                                             size_t* found);
