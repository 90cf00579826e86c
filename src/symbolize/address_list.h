#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/output.h"

namespace dwell {

struct AddressQuery {
  std::string binary;
  std::string architecture;  // Chooses the slice of a universal file; empty for this machine's.
  std::optional<std::string> load_address;
  std::vector<std::string> addresses;  // Hexadecimal. "-" stands for those on standard input.
  bool bytecode = false;               // They are offsets into the OCaml bytecode that a native program holds.
  bool json = false;
};

// Prints the function, file and line of each address, with a line for each inlined call. Throws Error.
void print_address_names(const AddressQuery& query, Output& out);

}  // namespace dwell
