#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace dwell {

// How linked OCaml bytecode divides into units and functions. Positions are in bytes from its start.
struct BytecodeLayout {
  struct Unit {
    uint64_t start = 0;
    uint64_t top_level = 0;  // Its functions come before this.
    uint32_t global = 0;     // The slot in which it stores its module.
  };

  std::vector<Unit> units;
  std::vector<uint64_t> starts;  // Of functions and top-level code, in order.
  // By the position after a RETURN, the number of the primitive whose result it returns.
  std::map<uint64_t, uint32_t> returned_primitives;
  uint64_t size = 0;
  std::optional<uint64_t> push_return_address;  // Of one such instruction, if there is any.
};

// Decodes up to the STOP instruction. Nothing if this is not bytecode; `reached` then says how far it got.
std::optional<BytecodeLayout> decode_bytecode(std::string_view code, uint64_t* reached = nullptr);

}  // namespace dwell
