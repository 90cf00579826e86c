#pragma once

#include <span>
#include <string>

#include "binary/bytecode.h"
#include "symbolize/named_code.h"

namespace dwell {

// Names sorted offsets into the code of the program at `path`. Throws Error.
void name_bytecode(const Bytecode& program, const std::string& path, std::span<const uint64_t> offsets,
                   NamedCode& code);

}  // namespace dwell
