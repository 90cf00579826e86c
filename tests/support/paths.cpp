#include "support/paths.h"

#include <cstdlib>

namespace dwell::test {

std::string source_path(const std::string& relative) { return DWELL_SOURCE_DIR "/" + relative; }

std::string build_path(const std::string& relative) { return DWELL_BUILD_DIR "/" + relative; }

std::string tool_path(const std::string& relative) {
  const char* home = std::getenv("HOME");
  return std::string(home != nullptr ? home : "") + "/.cache/dwell/" + relative;
}

}  // namespace dwell::test
