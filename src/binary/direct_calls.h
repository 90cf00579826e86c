#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "binary/binary.h"

namespace dwell {

inline size_t call_size(Architecture architecture) { return architecture == Architecture::kArm64 ? 4 : 5; }

// Where `code`, which is at `address`, goes if it starts with a direct call.
inline std::optional<uint64_t> call_target(Architecture architecture, std::string_view code, uint64_t address) {
  const size_t size = call_size(architecture);
  if (code.size() < size || (architecture != Architecture::kArm64 && code[0] != '\xe8')) return std::nullopt;
  uint32_t word = 0;
  std::memcpy(&word, code.data() + size - sizeof word, sizeof word);
  if (architecture != Architecture::kArm64) return address + size + static_cast<int32_t>(word);
  if (word >> 26 != 0x25) return std::nullopt;
  return address + (static_cast<int32_t>(word << 6) >> 4);
}

// Whether `accept` takes the target of any direct call. On x86-64, other bytes can look like one, with a random target.
template <typename Accept>
bool any_call(Architecture architecture, std::string_view code, uint64_t address, Accept accept) {
  for (size_t at = 0; at < code.size(); at += architecture == Architecture::kArm64 ? 4 : 1) {
    const std::optional<uint64_t> target = call_target(architecture, code.substr(at), address + at);
    if (target && accept(*target)) return true;
  }
  return false;
}

}  // namespace dwell
