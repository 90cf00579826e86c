#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/binary.h"

namespace dwell {

struct Instruction {
  AddressRange range;
  std::string text;                // On x86-64, in AT&T's syntax. "(bad)" for bytes that are no instruction.
  std::optional<uint64_t> target;  // Of a direct call or jump.
};

// Covers all of `code`, which starts at `address`. Throws Error for an architecture other than x86-64 and arm64.
std::vector<Instruction> disassemble(Architecture architecture, std::string_view code, uint64_t address);

}  // namespace dwell
