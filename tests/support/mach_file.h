#pragma once

#include <string>
#include <string_view>

namespace dwell::test {

// The segments of a thin Mach-O file, laid out from its header on as a loader would map them. Nothing is bound.
std::string map_mach_file(std::string_view file);

}  // namespace dwell::test
