#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/dwarf.h"

namespace dwell {

// As read_dwarf(), for a Mach-O program whose DWARF was left in its object files.
// An object that is gone, or has changed since the link, is passed over.
std::vector<InlineChain> read_debug_map(const Binary& program, const std::string& path,
                                        std::span<const uint64_t> addresses);

// Whether any of those object files is still there.
bool has_debug_objects(const Binary& program, const std::string& path);

}  // namespace dwell
