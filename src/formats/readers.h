#pragma once

// Each format has a test of a file's first bytes, and a reader. A reader may leave addresses unnamed, and need not
// validate what it builds.

#include <string_view>

#include "formats/input.h"
#include "formats/read.h"
#include "profile/profile.h"

namespace dwell {

bool is_native(std::string_view head);
Profile read_native(Input& input, const ReadOptions& options);

bool is_folded(std::string_view head);
Profile read_folded(Input& input, const ReadOptions& options);

}  // namespace dwell
