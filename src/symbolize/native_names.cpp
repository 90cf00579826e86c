#include "symbolize/native_names.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "binary/debug_info.h"
#include "binary/function_index.h"
#include "binary/guard.h"
#include "symbolize/demangle.h"
#include "symbolize/ocaml_frames.h"

namespace dwell {
namespace {

std::string_view path_of(const SharedPath& path) { return path ? std::string_view(*path) : std::string_view(); }

// Go writes a dot in the last part of an import path as "%2e".
std::string go_name(std::string name) {
  for (size_t at = name.find("%2e"); at != std::string::npos; at = name.find("%2e", at)) name.erase(at, 2)[at] = '.';
  return name;
}

// Turns symbols and DWARF into definitions, each once.
class NativeNamer {
 public:
  NativeNamer(const Binary& binary, std::string_view label, NamedCode& code)
      : label_(label),
        is_go_(binary.section("gopclntab") != nullptr || binary.section("go.buildinfo") != nullptr),
        code_(code) {}

  Definition unnamed(const CodeExtent& extent) const { return {fmt::format("{}+{:#x}", label_, extent.range.start)}; }

  // Call this for every address before chain(), so that inlined copies can take their function's best name.
  uint32_t outermost(const CodeExtent& extent, const InlineChain& debug) {
    const DebugFunction* declared = debug.empty() || extent.is_stub ? nullptr : debug[0].function.get();
    const auto [known, is_new] = by_extent_.try_emplace({extent.range.start, declared});
    if (!is_new) return known->second;
    known->second = code_.define(describe(extent, declared));
    // Clang's -gline-tables-only leaves out scopes, so that one declaration stands for many C++ functions.
    if (declared != nullptr && !is_mangled(*declared) &&
        (declared->language != Language::kCpp || declared->name.find("::") != std::string::npos)) {
      by_declaration_.try_emplace(key_of(*declared), known->second);
    }
    return known->second;
  }

  std::vector<NamedFrame> chain(uint32_t outer, const InlineChain& debug) {
    std::vector<NamedFrame> frames = {{outer}};
    frames.reserve(debug.size());
    for (size_t i = 0; i < debug.size(); ++i) {
      // GCC splits a function in two, and describes the second part as inlined into the first, at its declaration.
      const bool is_rejoined =
          i > 0 && debug[i].function == debug[i - 1].function && debug[i - 1].line == debug[i].function->line;
      if (i > 0 && !is_rejoined) {
        // Its name is in a file that is missing.
        if (debug[i].function->name.empty() && !is_mangled(*debug[i].function)) break;
        frames.push_back({inlined(*debug[i].function)});
      }
      frames.back().file = file_id(debug[i].file);
      frames.back().line = debug[i].line;
    }
    return frames;
  }

 private:
  using DeclarationKey = std::tuple<std::string_view, std::string_view, uint32_t>;

  static bool is_mangled(const DebugFunction& function) {
    return function.symbol.starts_with("_Z") || function.symbol.starts_with("_R");
  }

  static DeclarationKey key_of(const DebugFunction& function) {
    return {is_mangled(function) ? function.symbol : function.name, path_of(function.file), function.line};
  }

  Definition from_symbol(std::string_view symbol) const {
    SourceName source = demangle(symbol);
    if (source.language != Language::kUnknown)
      return {std::move(source.name), std::move(source.parameters), source.language};
    if (is_go_ && source.name.find('.') != std::string::npos)
      return {go_name(std::move(source.name)), {}, Language::kGo};
    return {std::move(source.name), {}, Language::kC};
  }

  Definition from_declaration(const DebugFunction& declared) const {
    if (is_mangled(declared)) return from_symbol(declared.symbol);
    return {declared.language == Language::kGo ? go_name(declared.name) : declared.name, {}, declared.language};
  }

  Definition describe(const CodeExtent& extent, const DebugFunction* declared) const {
    Definition definition;
    if (declared != nullptr && (is_mangled(*declared) || (!extent.symbol && !declared->name.empty()))) {
      definition = from_declaration(*declared);
    } else if (extent.symbol) {
      definition = from_symbol(extent.symbol->name);
      if (extent.is_stub) definition.name += "@plt";
    } else {
      definition = unnamed(extent);
    }
    if (extent.symbol) {
      // Each of a Rust crate's code units has its own copy of a generic function.
      if (definition.language != Language::kRust) definition.origin = extent.symbol->source_file;
      definition.is_copy = without_clone_suffix(extent.symbol->name) != extent.symbol->name;
    }
    if (declared == nullptr) return definition;
    if (definition.language == Language::kC && declared->language != Language::kUnknown)
      definition.language = declared->language;
    definition.file = path_of(declared->file);
    definition.line = declared->line;
    return definition;
  }

  uint32_t inlined(const DebugFunction& declared) {
    const auto [seen, is_unseen] = by_function_.try_emplace(&declared);
    if (!is_unseen) return seen->second;
    const auto [known, is_new] = by_declaration_.try_emplace(key_of(declared));
    if (is_new) {
      Definition definition = from_declaration(declared);
      definition.file = path_of(declared.file);
      definition.line = declared.line;
      definition.is_copy = true;
      known->second = code_.define(std::move(definition));
    }
    return seen->second = known->second;
  }

  FileId file_id(const SharedPath& path) {
    const auto [known, is_new] = file_ids_.try_emplace(path.get());
    if (is_new) known->second = code_.files.add_file(path_of(path));
    return known->second;
  }

  std::string_view label_;
  bool is_go_;
  NamedCode& code_;
  std::map<std::pair<uint64_t, const DebugFunction*>, uint32_t> by_extent_;
  std::map<DeclarationKey, uint32_t> by_declaration_;
  std::unordered_map<const DebugFunction*, uint32_t> by_function_;
  std::unordered_map<const std::string*, FileId> file_ids_;
};

// DWARF's answers for a set of addresses.
class ChainTable {
 public:
  ChainTable(const DebugInfo& debug, std::vector<uint64_t> addresses, const std::string& path, NamedCode& code)
      : addresses_(std::move(addresses)) {
    std::ranges::sort(addresses_);
    addresses_.erase(std::unique(addresses_.begin(), addresses_.end()), addresses_.end());
    try {
      guarded([&] { chains_ = debug.inline_chains(addresses_); });
    } catch (const Error& error) {
      code.notes.push_back(fmt::format("The debug information of {} gives no lines: {}.", path, error.what()));
      chains_.resize(addresses_.size());
    }
  }

  const InlineChain& at(uint64_t address) const {
    return chains_[std::ranges::lower_bound(addresses_, address) - addresses_.begin()];
  }

 private:
  std::vector<uint64_t> addresses_;
  std::vector<InlineChain> chains_;
};

}  // namespace

void name_native_code(const Binary& binary, const std::string& path, std::string_view label,
                      std::span<const uint64_t> addresses, NamedCode& code) {
  const DebugInfo debug(binary, path);
  const std::vector<Symbol> symbols = debug.symbols();
  const FunctionIndex functions(binary, symbols);
  const std::optional<Frametables> frametables = Frametables::find(binary, symbols);
  NativeNamer native(binary, label, code);
  std::optional<OCamlNamer> ocaml;
  if (frametables) ocaml.emplace(*frametables, functions, code);

  std::vector<std::optional<CodeExtent>> extents;
  extents.reserve(addresses.size());
  // By the start of each OCaml function, the address that has its file and line.
  std::unordered_map<uint64_t, uint64_t> ocaml_sources;
  std::vector<uint64_t> wanted(addresses.begin(), addresses.end());
  for (const uint64_t address : addresses) {
    extents.push_back(functions.at(ocaml ? ocaml->code_address(address) : address));
    if (!ocaml || !extents.back() || !ocaml->owns(*extents.back())) continue;
    const auto [source, is_new] = ocaml_sources.try_emplace(extents.back()->range.start);
    if (is_new) wanted.push_back(source->second = ocaml->source_address(*extents.back()));
  }
  const ChainTable chains(debug, std::move(wanted), path, code);

  std::vector<std::pair<size_t, uint32_t>> native_addresses;
  for (size_t i = 0; i < addresses.size(); ++i) {
    if (!extents[i]) continue;
    const CodeExtent& extent = *extents[i];
    if (const auto source = ocaml_sources.find(extent.range.start); source != ocaml_sources.end()) {
      const uint32_t function = ocaml->function(extent, chains.at(source->second), native.unnamed(extent).name);
      code.chains[i] = ocaml->chain(function, addresses[i], chains.at(addresses[i]));
    } else {
      native_addresses.emplace_back(i, native.outermost(extent, chains.at(addresses[i])));
    }
  }
  for (const auto& [i, outer] : native_addresses) code.chains[i] = native.chain(outer, chains.at(addresses[i]));
}

}  // namespace dwell
