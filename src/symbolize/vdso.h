#pragma once

#include <string_view>

namespace dwell {

// The ELF image that the kernel maps into every process, this one too. Empty on a system that has none.
std::string_view own_vdso();

}  // namespace dwell
