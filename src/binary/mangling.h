#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace dwell {

struct CppName {
  std::string name;        // Qualified, with template arguments; no return type, parameters or ABI tags.
  std::string parameters;  // "(int) const"; empty for what is not a function.
};

// Nothing for a malformed symbol, or one that nests over 256 deep or would expand to over a million parts.
std::optional<CppName> demangle_itanium(std::string_view symbol);

// Rust's "v0" scheme, whose symbols start with _R. It has like limits.
std::optional<std::string> demangle_rust_v0(std::string_view symbol);

// Empty for a number that is no character.
std::string utf8_of(uint32_t code_point);

}  // namespace dwell
