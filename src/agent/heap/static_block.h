#pragma once

#include <array>
#include <cstddef>

#include "agent/ocaml_runtime.h"

namespace dwell::agent {

// A block that the collector neither marks nor moves.
template <size_t kFields>
struct StaticBlock {
  OCamlValue fill(uint8_t tag, const std::array<OCamlValue, kFields>& values) {
    constexpr uint64_t kNotMarkable = 0x300;
    header = kFields << 10 | kNotMarkable | tag;
    fields = values;
    return reinterpret_cast<OCamlValue>(fields.data());
  }

  uint64_t header = 0;
  std::array<OCamlValue, kFields> fields = {};
};

}  // namespace dwell::agent
