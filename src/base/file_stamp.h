#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace dwell {

// What tells one version of a file from the next.
struct FileStamp {
  uint64_t size = 0;
  int64_t modified_ns = 0;  // Since 1970.
};

// Nothing if the file cannot be reached.
std::optional<FileStamp> stamp_of(const std::string& path);

}  // namespace dwell
