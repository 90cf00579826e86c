#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.h"
#include "support/sandbox.h"
#include "symbolize/symbolize.h"

namespace dwell::test {

// What name_addresses() makes of some addresses in one module.
struct Naming {
  Naming(const Module& module, const std::vector<uint64_t>& addresses, const SymbolizeOptions& options = {});

  Profile profile;
  // For each address, outermost first: "outer;inner", and "outer a.c:7;inner a.h:2".
  std::vector<std::string> names;
  std::vector<std::string> places;
};

// The hexadecimal numbers that a script prints, one to a line.
std::vector<uint64_t> addresses_from(const Sandbox& box, const std::string& script);
// Of the symbols that match the regular expression, as llvm-nm lists them.
std::vector<uint64_t> symbol_addresses(const Sandbox& box, const std::string& file, const std::string& pattern);
// The last byte of each direct call to a function that matches, as llvm-objdump lists them.
std::vector<uint64_t> call_sites(const Sandbox& box, const std::string& file, const std::string& callee);

// As ocaml_setup(), and mends what conda-forge's 4.06 lacks. The line works in this sandbox only.
std::optional<std::string> ocaml_in(const Sandbox& box, const std::string& version);

// C with a call to `probe` in a function that is inlined twice over, and what that call must be named.
extern const char* const kInlinedSource;
extern const char* const kInlinedPlace;

}  // namespace dwell::test
