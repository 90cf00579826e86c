#pragma once

#include <span>
#include <string>

#include "binary/binary.h"
#include "symbolize/named_code.h"

namespace dwell {

// Names sorted, linked addresses in the binary at `path`. Code without a name is called `label`+0xSTART.
void name_native_code(const Binary& binary, const std::string& path, std::string_view label,
                      std::span<const uint64_t> addresses, NamedCode& code);

}  // namespace dwell
