#pragma once

#include <link.h>

#include <cstdint>
#include <optional>

#include "wire/calls_records.h"

namespace dwell::agent {

// Applies a plan to a file none of whose code is running on another thread. Returns 0, or an errno.
// One thread at a time may call this or forget_patches().
int apply_plan(const dl_phdr_info& file, int recorders_descriptor, const wire::PlanAnswer& answer);
// For a file that has been unloaded.
void forget_patches(uint64_t bias);

// Sets the protection of the pages that hold these bytes. Returns 0, or an errno.
int protect(uint64_t address, uint64_t size, int protection);

struct CodeOrigin {
  uint64_t address;
  wire::Origin::Kind kind;
};

// These are safe in a signal handler.
// What the instruction at `pc` stands for, if it is in a stub or was put there by a patch.
std::optional<CodeOrigin> origin_of(uint64_t pc);
// Where the instruction at `address` has been moved to, if that is after `pc` in the same stub. Otherwise `address`.
uint64_t moved_after(uint64_t pc, uint64_t address);

}  // namespace dwell::agent
