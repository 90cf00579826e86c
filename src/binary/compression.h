#pragma once

#include <string_view>

#include "binary/binary.h"

namespace dwell {

// A debug section ("debug_info"), unpacked from zlib or zstd if need be; empty if the file has none. Throws Error.
SharedBytes debug_section(const Binary& binary, std::string_view name);

bool has_dwarf(const Binary& binary);

// Throws Error.
SharedBytes unpack_xz(std::string_view packed);

}  // namespace dwell
