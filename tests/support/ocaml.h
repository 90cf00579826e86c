#pragma once

#include <optional>
#include <string>

namespace dwell::test {

// A line of shell that puts an OCaml on PATH whose version starts with `version` ("4.13", "5"), if there is one.
std::optional<std::string> ocaml_setup(const std::string& version);

}  // namespace dwell::test
