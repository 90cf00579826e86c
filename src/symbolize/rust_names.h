#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dwell {

// Rust's default scheme: a C++ nested name that ends in a hash. Nothing for any other symbol.
std::optional<std::string> demangle_rust_legacy(std::string_view symbol);

// The same, as other tools leave it: "a::_$LT$T$GT$::f::h0123456789abcdef". Nothing unless it ends in a hash.
std::optional<std::string> tidy_rust_name(std::string_view name);

}  // namespace dwell
