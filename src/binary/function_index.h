#pragma once

#include <optional>
#include <vector>

#include "binary/binary.h"
#include "binary/frame_ranges.h"

namespace dwell {

// One stretch of code: a function, a part split off from one, or a stub.
struct CodeExtent {
  AddressRange range;
  std::optional<Symbol> symbol;  // The best known of its names. For a stub, that of its target.
  bool is_stub = false;
};

// Finds the function that holds an address: by its symbol, or else by the unwind tables or Mach-O's function starts.
class FunctionIndex {
 public:
  explicit FunctionIndex(const Binary& binary) : FunctionIndex(binary, binary.symbols()) {}
  // `symbols` may add those of a separate debug file.
  FunctionIndex(const Binary& binary, const std::vector<Symbol>& symbols);

  // Code that nothing describes is one extent from the end of the function before it. Nothing if it is not code.
  std::optional<CodeExtent> at(uint64_t address) const;

 private:
  const Symbol* symbol_at_or_before(uint64_t address) const;
  const Symbol* sized_symbol_around(uint64_t address) const;
  std::optional<CodeExtent> stub_at(uint64_t address) const;
  AddressRange bounds_around(uint64_t address, AddressRange section) const;

  const Binary& binary_;
  FrameRanges frames_;
  std::vector<Symbol> symbols_;  // One for each address, in order.
  std::vector<uint64_t> starts_;
  mutable std::optional<std::vector<Stub>> stubs_;
};

}  // namespace dwell
