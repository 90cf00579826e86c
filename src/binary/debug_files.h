#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "binary/binary.h"

namespace dwell {

// A file that is known to belong to the binary, by its build ID or checksum. `binary` is null if there is none.
struct DebugFile {
  std::string path;
  std::unique_ptr<Binary> binary;
};

// In each folder of $DWELL_DEBUG_DIRS and /usr/lib/debug, and in debuginfod's cache.
DebugFile find_by_build_id(std::string_view build_id);

// For the binary at `path`: by build ID, by .gnu_debuglink, or in a dSYM bundle.
DebugFile find_debug_file(const Binary& binary, const std::string& path);

// The file in which dwz put what the DWARF at `path` shares with others.
DebugFile find_supplement(const Binary& dwarf, const std::string& path);

// The symbols that some distributions pack into a stripped file; null if it has none. Throws Error.
std::unique_ptr<Binary> open_mini_debug_info(const Binary& binary);

}  // namespace dwell
