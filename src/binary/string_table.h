#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace dwell {

// Empty if the offset is outside the table. The last string need not have its NUL.
inline std::string_view string_at(std::string_view table, uint64_t offset) {
  table.remove_prefix(std::min<uint64_t>(offset, table.size()));
  return table.substr(0, table.find('\0'));
}

}  // namespace dwell
