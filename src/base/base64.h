#pragma once

#include <string>
#include <string_view>

namespace dwell {

// RFC 4648's standard alphabet, padded.
std::string base64(std::string_view bytes);

}  // namespace dwell
