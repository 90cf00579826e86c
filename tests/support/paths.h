#pragma once

#include <string>

namespace dwell::test {

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
// Under the folder in which ./dev keeps the tools that the system's packages lack.
std::string tool_path(const std::string& relative);

}  // namespace dwell::test
