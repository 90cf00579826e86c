#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace dwell {

// What OCaml calls an anonymous function, and a module's top-level code.
inline constexpr std::string_view kOCamlClosure = "(fun)";
inline constexpr std::string_view kOCamlTopLevel = "entry";

struct OCamlSymbol {
  std::string module;
  std::string function;
};

// Nothing for a symbol that ocamlopt did not make.
std::optional<OCamlSymbol> parse_ocaml_symbol(std::string_view symbol);
std::optional<std::string> demangle_ocaml(std::string_view symbol);

// A compilation unit as its user names it: "Lib.Parser" for Lib__Parser, and "Main" for Dune__exe__Main.
std::string ocaml_module_name(std::string_view unit);

// A scope from the compiler's debug information, such as "Lib__Parser.parse.(fun)", with its unit so named.
std::string ocaml_scope_name(std::string_view scope);

}  // namespace dwell
