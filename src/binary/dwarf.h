#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "binary/binary.h"
#include "profile/types.h"

namespace dwell {

using SharedPath = std::shared_ptr<const std::string>;

// A function as the debug information declares it.
struct DebugFunction {
  std::string symbol;  // Mangled. GCC gives none for a function that other files cannot call.
  std::string name;    // With its scopes, if there is no symbol.
  SharedPath file;
  uint32_t line = 0;
  Language language = Language::kUnknown;
};

struct DebugFrame {
  std::shared_ptr<const DebugFunction> function;  // Null where only the line is known.
  SharedPath file;
  uint32_t line = 0;
};

// The function that holds an address, then those inlined into it. Empty where nothing is known.
using InlineChain = std::vector<DebugFrame>;

// A chain for each of the sorted `addresses`, from the DWARF in `binary`, which was opened from `path`.
// Reads only the units that hold them, in parallel, and keeps none.
std::vector<InlineChain> read_dwarf(const Binary& binary, const std::string& path, std::span<const uint64_t> addresses);

}  // namespace dwell
