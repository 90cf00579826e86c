#pragma once

#include <string>

#include "binary/binary.h"
#include "symbolize/inspect/inspection.h"

namespace dwell {

// Adds what an ELF or Mach-O file shows to `file`, which may already hold the other members of its archive.
void inspect_binary(const Binary& binary, Inspection& file);

}  // namespace dwell
