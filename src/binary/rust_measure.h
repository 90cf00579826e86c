#pragma once

#include <string_view>

namespace dwell {

// Whether a symbol of Rust's "v0" scheme is well formed, and short enough to print. It can refer to its own parts, so
// that its text is exponentially longer, and LLVM's demangler would print it all.
bool is_printable_rust_v0(std::string_view symbol);

}  // namespace dwell
