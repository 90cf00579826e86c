#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/dwarf.h"
#include "binary/frametables.h"
#include "binary/function_index.h"
#include "symbolize/named_code.h"
#include "symbolize/ocaml_names.h"

namespace dwell {

// Null unless DWARF has a line of OCaml there. Without -g, its lines are those of the compiler's assembly file.
const DebugFrame* source_line(const InlineChain& debug);

// Names native OCaml code. A symbol lacks the scopes around a function, and the frametables cover only its calls and
// allocations, so each fills in for the other.
class OCamlNamer {
 public:
  OCamlNamer(const Frametables& tables, const FunctionIndex& functions, NamedCode& code)
      : tables_(tables), functions_(functions), code_(code) {}

  // An address is code, or else the debug information of one of several allocations that share their code.
  uint64_t code_address(uint64_t address) const;
  bool owns(const CodeExtent& extent) const;

  // OCaml's DWARF declares no functions, but it has their file and line at this address.
  uint64_t source_address(const CodeExtent& extent) const;
  // `at_start` is what DWARF says of source_address().
  uint32_t function(const CodeExtent& extent, const InlineChain& at_start, const std::string& fallback_name);
  std::vector<NamedFrame> chain(uint32_t function, uint64_t address, const InlineChain& debug);

 private:
  using SourceLine = std::pair<std::string_view, uint32_t>;

  bool is_top_level(const CodeExtent& extent) const;
  // The positions of a function's own calls and allocations, not of code inlined into it.
  std::vector<OCamlPosition> own_positions(AddressRange function) const;
  std::string name_without_symbol(AddressRange function, const std::vector<OCamlPosition>& own, bool is_entry) const;
  std::string name_with_symbol(const OCamlSymbol& symbol, const std::vector<OCamlPosition>& own,
                               const Definition& definition);
  std::optional<uint32_t> inlined(const OCamlPosition& position);
  std::string scope_around(std::string_view file, uint32_t line, bool is_closure);
  const std::map<SourceLine, const Frametables::Site*>& sites_by_line();

  const Frametables& tables_;
  const FunctionIndex& functions_;
  NamedCode& code_;
  std::unordered_map<uint64_t, uint32_t> by_start_;
  std::map<std::pair<std::string_view, std::string_view>, uint32_t> by_scope_;
  std::optional<std::map<SourceLine, const Frametables::Site*>> sites_by_line_;
};

}  // namespace dwell
