#include "symbolize/ocaml_frames.h"

#include <algorithm>

namespace dwell {
namespace {

// The longest scope that holds both: "A.b" for "A.b.c" and "A.b.(fun)".
std::string_view common_scope(std::string_view first, std::string_view second) {
  const auto ends_part = [](std::string_view scope, size_t at) { return at == scope.size() || scope[at] == '.'; };
  size_t length = std::ranges::mismatch(first, second).in1 - first.begin();
  while (length != 0 && !(ends_part(first, length) && ends_part(second, length))) --length;
  return first.substr(0, length);
}

std::string_view shared_scope(const std::vector<OCamlPosition>& positions) {
  std::string_view shared = positions.empty() ? "" : positions[0].scope;
  for (const OCamlPosition& position : positions) shared = common_scope(shared, position.scope);
  return shared;
}

// `scope` up to its last part that is `function`, or nothing if it has no such part.
std::optional<std::string> scope_through(const std::string& scope, const std::string& function) {
  const size_t at = (scope + ".").rfind("." + function + ".");
  if (at == std::string::npos) return std::nullopt;
  return scope.substr(0, at + 1 + function.size());
}

bool is_within(const std::string& scope, const std::string& module) { return (scope + ".").starts_with(module + "."); }

bool is_module(std::string_view scope) {
  const std::string_view last = scope.substr(scope.rfind('.') + 1);
  return !last.empty() && last[0] >= 'A' && last[0] <= 'Z';
}

bool is_body(const OCamlSymbol& symbol) { return symbol.function.ends_with("_inner"); }

// Prefers the scope, which also has the submodules and functions around, unless it is of some other function.
std::string reconcile(const OCamlSymbol& symbol, const std::string& scope) {
  if (is_within(scope, symbol.module)) {
    if (std::optional<std::string> name = scope_through(scope, symbol.function)) return *name;
    // Functors, methods and the bodies of functions with default arguments have symbols of their own.
    const bool is_functor = is_module(scope) && scope != symbol.module;
    if (is_body(symbol) || scope.find('#') != std::string::npos) return scope;
    // A lazy value or a partial application has no scope of its own.
    if (symbol.function == kOCamlClosure) return is_functor ? scope : scope + "." + symbol.function;
  }
  return symbol.module + "." + symbol.function;
}

}  // namespace

const DebugFrame* source_line(const InlineChain& debug) {
  return !debug.empty() && debug.back().file && !debug.back().file->ends_with(".s") ? &debug.back() : nullptr;
}

uint64_t OCamlNamer::code_address(uint64_t address) const {
  const Frametables::Site* allocation = tables_.allocation_with(address);
  return allocation != nullptr ? allocation->return_address - 1 : address;
}

bool OCamlNamer::owns(const CodeExtent& extent) const {
  if (extent.symbol) return !extent.is_stub && parse_ocaml_symbol(extent.symbol->name);
  // OCaml code is contiguous, so a function with no sites of its own lies between those of others.
  const auto& sites = tables_.sites();
  return !sites.empty() && extent.range.end >= sites.front().return_address &&
         extent.range.start < sites.back().return_address;
}

bool OCamlNamer::is_top_level(const CodeExtent& extent) const {
  const std::optional<OCamlSymbol> symbol = extent.symbol ? parse_ocaml_symbol(extent.symbol->name) : std::nullopt;
  return symbol ? symbol->function == kOCamlTopLevel : tables_.is_entry(extent.range.start);
}

uint64_t OCamlNamer::source_address(const CodeExtent& extent) const {
  if (!is_top_level(extent)) return extent.range.start;
  // Top-level code has no line of its own at its start, but it has at a call that was not inlined.
  for (const Frametables::Site& site : tables_.sites_in(extent.range)) {
    if (!site.is_allocation && tables_.positions(site.debug_info).size() == 1) return site.return_address - 1;
  }
  return extent.range.start;
}

std::vector<OCamlPosition> OCamlNamer::own_positions(AddressRange function) const {
  std::vector<OCamlPosition> own;
  for (const Frametables::Site& site : tables_.sites_in(function)) {
    for (const uint64_t debug_info : site.is_allocation ? tables_.allocations_at(site) : std::vector{site.debug_info}) {
      const std::vector<OCamlPosition> chain = tables_.positions(debug_info);
      if (!chain.empty() && chain.back().line != 0) own.push_back(chain.back());
    }
  }
  return own;
}

uint32_t OCamlNamer::function(const CodeExtent& extent, const InlineChain& at_start, const std::string& fallback_name) {
  const auto [known, is_new] = by_start_.try_emplace(extent.range.start);
  if (!is_new) return known->second;

  const std::vector<OCamlPosition> own = own_positions(extent.range);
  const std::optional<OCamlSymbol> symbol = extent.symbol ? parse_ocaml_symbol(extent.symbol->name) : std::nullopt;
  const DebugFrame* start = source_line(at_start);
  const bool is_entry = is_top_level(extent);
  Definition definition{.language = Language::kOCaml};
  if (start != nullptr && !is_entry) {
    definition.file = *start->file;
    definition.line = start->line;
  } else if (!own.empty()) {
    const OCamlPosition& first = *std::ranges::min_element(own, {}, &OCamlPosition::line);
    definition.file = first.file;
    definition.line = first.line;
    if (start != nullptr && start->file->ends_with(definition.file)) definition.file = *start->file;
  }
  definition.name =
      symbol ? name_with_symbol(*symbol, own, definition) : name_without_symbol(extent.range, own, is_entry);
  if (definition.name.empty()) definition.name = fallback_name;
  definition.is_copy = symbol && is_body(*symbol);
  if (symbol && !definition.is_copy) definition.origin = extent.symbol->name;
  return known->second = code_.define(std::move(definition));
}

std::string OCamlNamer::name_without_symbol(AddressRange function, const std::vector<OCamlPosition>& own,
                                            bool is_entry) const {
  std::string_view scope = shared_scope(own);
  if (scope.empty()) return "";
  if (is_entry) return ocaml_scope_name(scope.substr(0, scope.find('.'))).append(".").append(kOCamlTopLevel);
  // The allocation of a closure has the closure's scope, so a function that does nothing else is one level out.
  const bool is_one_scope = std::ranges::count(own, scope, &OCamlPosition::scope) == std::ssize(own);
  const bool only_allocates = std::ranges::all_of(tables_.sites_in(function), [](const Frametables::Site& site) {
    return site.is_allocation || site.debug_info == 0;
  });
  const std::string_view outer = scope.substr(0, scope.rfind('.'));
  if (is_one_scope && only_allocates && !is_module(outer) && tables_.makes_closure(function)) scope = outer;
  std::string name = ocaml_scope_name(scope);
  if (scope.find('.') == std::string_view::npos) name.append(".").append(kOCamlClosure);
  return name;
}

std::string OCamlNamer::name_with_symbol(const OCamlSymbol& symbol, const std::vector<OCamlPosition>& own,
                                         const Definition& definition) {
  const bool is_closure = symbol.function == kOCamlClosure;
  const std::string shared = ocaml_scope_name(shared_scope(own));
  // Code from a function beside this one may have been merged into it, which widens the shared scope.
  for (size_t i = 0;
       i < own.size() && !is_closure && symbol.function != kOCamlTopLevel && !scope_through(shared, symbol.function);
       ++i) {
    const std::optional<std::string> name = scope_through(ocaml_scope_name(own[i].scope), symbol.function);
    if (name && is_within(*name, symbol.module)) return *name;
  }
  if (!shared.empty()) return reconcile(symbol, shared);
  std::string around =
      symbol.function == kOCamlTopLevel ? "" : scope_around(definition.file, definition.line, is_closure);
  if (!is_within(around, symbol.module)) around = symbol.module;
  return scope_through(around, symbol.function).value_or(around + "." + symbol.function);
}

// A function that neither calls nor allocates is inside whatever scope holds the sites on both sides of it.
// A closure is also inside that of a site on its own line.
std::string OCamlNamer::scope_around(std::string_view file, uint32_t line, bool is_closure) {
  if (line == 0 || tables_.layout() < Frametables::Layout::k411) return "";
  const auto& sites = sites_by_line();
  // DWARF's path is the frametable's with folders in front.
  for (size_t skip = 0; skip != std::string_view::npos; skip = file.find('/', skip + 1)) {
    const std::string_view tail = file.substr(skip == 0 ? 0 : skip + 1);
    const auto after = sites.lower_bound({tail, is_closure ? line : line + 1});
    if (after == sites.end() || after->first.first != tail) continue;
    const bool is_on_line = after->first.second == line;
    const auto same_line = sites.lower_bound({tail, line});
    if (!is_on_line && (same_line == sites.begin() || std::prev(same_line)->first.first != tail)) return "";
    const auto scope_of = [&](auto entry) { return tables_.positions(entry->second->debug_info).back().scope; };
    return ocaml_scope_name(common_scope(scope_of(is_on_line ? after : std::prev(same_line)), scope_of(after)));
  }
  return "";
}

const std::map<OCamlNamer::SourceLine, const Frametables::Site*>& OCamlNamer::sites_by_line() {
  if (sites_by_line_) return *sites_by_line_;
  sites_by_line_.emplace();
  for (const Frametables::Site& site : tables_.sites()) {
    const std::vector<OCamlPosition> chain = tables_.positions(site.debug_info);
    if (!chain.empty()) sites_by_line_->try_emplace({chain.back().file, chain.back().line}, &site);
  }
  return *sites_by_line_;
}

std::optional<uint32_t> OCamlNamer::inlined(const OCamlPosition& position) {
  if (!position.scope.empty()) {
    const auto [known, is_new] = by_scope_.try_emplace({position.scope, position.file});
    if (is_new) {
      known->second = code_.define({.name = ocaml_scope_name(position.scope),
                                    .language = Language::kOCaml,
                                    .file = std::string(position.file),
                                    .is_copy = true});
    }
    return known->second;
  }
  // Before 4.11 there are no scopes, but the function's own copy has a site on the same line.
  const auto site = sites_by_line().find({position.file, position.line});
  if (site == sites_by_line().end()) return std::nullopt;
  const std::optional<CodeExtent> extent = functions_.at(site->second->return_address - 1);
  if (!extent || !extent->symbol) return std::nullopt;
  return function(*extent, {}, std::string(extent->symbol->name));
}

std::vector<NamedFrame> OCamlNamer::chain(uint32_t function, uint64_t address, const InlineChain& debug) {
  const std::span<const Frametables::Site> site = tables_.sites_in({address, address + 1});
  const uint64_t debug_info = code_address(address) != address ? address : site.empty() ? 0 : site[0].debug_info;
  const std::vector<OCamlPosition> positions = tables_.positions(debug_info);
  const std::string own_file = code_.definitions[function].file;
  if (positions.empty()) {
    const DebugFrame* line = source_line(debug);
    return {line != nullptr ? code_.frame(function, *line->file, line->line) : NamedFrame{function}};
  }

  // A frametable's paths are relative to where the compiler ran, and DWARF's are whole.
  const auto full_path = [&](std::string_view file) {
    return own_file.ends_with(std::string("/").append(file)) ? std::string_view(own_file) : file;
  };
  std::vector<NamedFrame> frames = {code_.frame(function, full_path(positions.back().file), positions.back().line)};
  for (auto position = positions.rbegin() + 1; position != positions.rend(); ++position) {
    if (const auto callee = inlined(*position))
      frames.push_back(code_.frame(*callee, full_path(position->file), position->line));
  }
  return frames;
}

}  // namespace dwell
