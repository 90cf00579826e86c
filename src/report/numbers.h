#pragma once

// Numbers as people read them.

#include <cstdint>
#include <string>
#include <string_view>

#include "profile/types.h"

namespace dwell {

// 1,234,567
std::string format_count(uint64_t count);
// "1 sample", "2,048 samples". `plural` is needed only where it is not the noun with an s.
std::string format_counted(uint64_t count, std::string_view noun, std::string_view plural = {});
// To three digits for time and bytes (1.23 s, 45.6 MiB); counts in full.
std::string format_amount(double amount, Unit unit);
// A fraction of 1 as "12.3%". What is neither nothing nor everything never reads 0.0% or 100.0%.
std::string format_share(double fraction);
// A fraction of 1 as "±1.2", in percentage points. Empty for 0.
std::string format_margin(double fraction);
// "nanoseconds", "bytes" or "count".
std::string_view unit_name(Unit unit);

}  // namespace dwell
