#include "symbolize/inspect/native_file.h"

#include <algorithm>
#include <map>

#include "binary/debug_info.h"
#include "binary/frametables.h"
#include "binary/ocaml_objects.h"
#include "symbolize/inspect/code_survey.h"
#include "symbolize/inspect/find_text.h"
#include "symbolize/inspect/instrumentation.h"
#include "symbolize/inspect/ocaml_version.h"
#include "symbolize/ocaml_frames.h"
#include "symbolize/rust_names.h"

namespace dwell {
namespace {

bool defines_symbol(const std::vector<Symbol>& symbols, std::string_view name) {
  return std::ranges::any_of(
      symbols, [&](const Symbol& symbol) { return symbol.name == name && symbol.kind != SymbolKind::kImport; });
}

bool has_flambda_symbol(const std::vector<Symbol>& symbols) {
  return std::ranges::any_of(symbols, [](const Symbol& symbol) {
    return symbol.name.starts_with("caml") &&
           (holds_text(symbol.name, "anon_fn$") || holds_text(symbol.name, "_set_of_closures_"));
  });
}

// Without a runtime, nothing else dates the code.
void version_from_symbols(const std::vector<Symbol>& symbols, OCamlBuild& build) {
  const bool is_old =
      std::ranges::any_of(symbols, [](const Symbol& symbol) { return symbol.name.ends_with("__frametable"); });
  build.version = is_old ? "5.0 or earlier" : "5.1 or later";
  build.version_evidence = "the form of its symbols";
}

void inspect_ocaml_object(const Binary& object, const std::vector<Symbol>& symbols, Inspection& file) {
  const OCamlUnit unit = read_native_unit(object, symbols);
  if (unit.name.empty()) return;
  if (!file.ocaml) file.ocaml = OCamlBuild{.backend = "native", .has_function_names = true};
  if (file.ocaml->version.empty()) version_from_symbols(symbols, *file.ocaml);
  file.ocaml->flambda = file.ocaml->flambda || has_flambda_symbol(symbols);
  ++file.ocaml->units;
  file.ocaml->units_with_debug_info += unit.has_debug_info ? 1 : 0;
  find_unit_instrumentation(unit, file);
}

// Calls have positions even without -g, so the proof is a source line in DWARF, or an allocation that has a position.
// A compiler with frame pointers always writes DWARF lines.
size_t count_units_without_g(const Frametables& tables, const DebugInfo& debug, bool has_frame_pointers) {
  struct Signs {
    bool has_position = false;
    bool allocates = false;
    bool has_proof = false;
  };
  std::map<uint32_t, Signs> units;
  std::vector<uint64_t> first_calls;
  for (const Frametables::Site& site : tables.sites()) {
    if (!units.contains(site.unit)) first_calls.push_back(site.return_address - 1);
    Signs& signs = units[site.unit];
    signs.has_position = signs.has_position || site.debug_info != 0;
    signs.allocates = signs.allocates || site.is_allocation;
    signs.has_proof = signs.has_proof || (site.is_allocation && site.debug_info != 0);
  }
  const std::vector<InlineChain> lines = debug.inline_chains(first_calls);
  bool has_lines = false;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (source_line(lines[i]) == nullptr) continue;
    has_lines = true;
    Signs& signs = units[tables.sites_in({first_calls[i], first_calls[i] + 1})[0].unit];
    signs.has_proof = signs.has_proof || !(has_frame_pointers && signs.allocates);
  }
  return std::ranges::count_if(units, [&](const auto& unit) {
    const Signs& signs = unit.second;
    return !tables.is_start_up_unit(unit.first) && !signs.has_proof &&
           (has_lines || signs.allocates || !signs.has_position);
  });
}

void inspect_linked_ocaml(const Binary& binary, const DebugInfo& debug, const std::vector<Symbol>& symbols,
                          Inspection& file) {
  const std::string_view bytes = binary.contents().bytes;
  const std::optional<Frametables> tables = Frametables::find(binary, symbols);
  if (!tables && !defines_symbol(symbols, "caml_startup_code")) return;
  OCamlBuild& build = file.ocaml.emplace(OCamlBuild{.backend = tables ? "native" : "runtime"});
  version_from_runtime(bytes, build);
  if (!tables) return;

  if (build.version.empty()) version_from_symbols(symbols, build);
  version_from_sys(bytes, build);
  build.units = tables->module_count();
  build.units_with_debug_info = build.units - count_units_without_g(*tables, debug, file.code->has_frame_pointers());
  build.has_function_names = tables->layout() >= Frametables::Layout::k411;
  build.flambda = has_flambda_symbol(symbols);
  build.has_memprof_symbol = defines_symbol(symbols, "caml_memprof_start");
  std::vector<std::string_view> units;
  for (const Symbol& symbol : symbols) {
    if (const std::string_view unit = unit_of_frametable(symbol.name); !unit.empty()) units.push_back(unit);
  }
  find_linked_instrumentation(bytes, units, file);
}

// Panics name the library's files, under the compiler's commit.
bool has_rust_paths(std::string_view bytes) {
  constexpr std::string_view kFolder = "/rustc/";
  const size_t at = find_text(bytes, kFolder);
  return at != std::string_view::npos &&
         bytes.substr(at + kFolder.size(), 41).find_first_not_of("0123456789abcdef") == 40;
}

void find_languages(const Binary& binary, const std::vector<Symbol>& symbols, Inspection& file) {
  bool has_rust = has_rust_paths(binary.section_bytes("rodata")) || has_rust_paths(binary.section_bytes("const")) ||
                  has_rust_paths(binary.section_bytes("cstring"));
  bool has_cpp = false;
  for (const Symbol& symbol : symbols) {
    if (!symbol.name.starts_with("_Z")) continue;
    (symbol.name.find("17h") != std::string_view::npos && demangle_rust_legacy(symbol.name) ? has_rust : has_cpp) =
        true;
  }
  // A sanitizer's runtime is C++, whatever the program is.
  if (defines_symbol(symbols, "__sanitizer_set_report_path")) has_cpp = false;
  for (const std::string_view library : binary.needed_libraries()) {
    has_cpp = has_cpp || holds_text(library, "libstdc++") || holds_text(library, "libc++");
  }
  if (binary.section("gopclntab") != nullptr || binary.section("go.buildinfo") != nullptr) file.add_language("Go");
  if (has_rust) file.add_language("Rust");
  if (has_cpp) file.add_language("C++");
}

}  // namespace

void inspect_binary(const Binary& binary, Inspection& file) {
  const DebugInfo debug(binary, file.path);
  const std::vector<Symbol> symbols = debug.symbols();
  if (!file.code) file.code.emplace();
  survey_code(binary, binary.symbols(), *file.code);
  if (binary.kind() == BinaryKind::kObject) {
    inspect_ocaml_object(binary, symbols, file);
  } else {
    inspect_linked_ocaml(binary, debug, symbols, file);
  }
  find_languages(binary, symbols, file);
  find_native_instrumentation(binary, symbols, file);

  const bool has_exports = std::ranges::count(symbols, SymbolKind::kCode, &Symbol::kind) > 1;
  file.symbols = std::max(file.symbols, debug.has_full_symbols() ? SymbolCoverage::kFull
                                        : has_exports            ? SymbolCoverage::kExported
                                                                 : SymbolCoverage::kAbsent);
  file.has_debug_info = file.has_debug_info || debug.has_lines();
  file.debug_file = debug.separate_file();
}

}  // namespace dwell
