#include "binary/function_index.h"

#include <algorithm>
#include <tuple>

#include "binary/plt.h"

namespace dwell {
namespace {

// Jump targets that an assembler kept, such as those of OCaml before 4.03.
bool is_jump_label(std::string_view name) {
  if (name.starts_with(".L")) return true;
  return name.size() > 1 && name[0] == 'L' && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

// These share an address with a function, or with none.
bool is_marker(std::string_view name) {
  if (name.starts_with("caml")) return name.ends_with("code_begin") || name.ends_with("code_end");
  return name.starts_with('$') || name.starts_with("ltmp") || name.starts_with("__start_") || name == "runtime.text";
}

// Lower is better: `malloc` over `__libc_malloc`, and `free` over `cfree`.
auto alias_rank(const Symbol& symbol) {
  const size_t underscores = symbol.name.starts_with("_Z") ? 0 : symbol.name.find_first_not_of('_');
  // Of a symbol's two entries, only that in the full table has its file.
  return std::tuple(symbol.size == 0, underscores, symbol.binding, symbol.name.size(), symbol.name,
                    symbol.source_file.empty());
}

}  // namespace

FunctionIndex::FunctionIndex(const Binary& binary, const std::vector<Symbol>& symbols)
    : binary_(binary), frames_(binary), starts_(binary.function_starts()) {
  std::vector<std::pair<uint64_t, const Symbol*>> by_address;
  std::vector<uint64_t> labels;
  for (const Symbol& symbol : symbols) {
    if (symbol.kind != SymbolKind::kCode) continue;
    if (symbol.size == 0 && is_jump_label(symbol.name)) {
      labels.push_back(symbol.address);
    } else if (symbol.size != 0 || !is_marker(symbol.name)) {
      by_address.emplace_back(symbol.address, &symbol);
    }
  }
  std::ranges::sort(by_address);
  for (const auto& [address, symbol] : by_address) {
    if (symbols_.empty() || symbols_.back().address != address) {
      symbols_.push_back(*symbol);
    } else if (alias_rank(*symbol) < alias_rank(symbols_.back())) {
      symbols_.back() = *symbol;
    }
  }
  // The linker takes each kept label for the start of a function.
  std::ranges::sort(labels);
  std::erase_if(starts_, [&](uint64_t start) { return std::ranges::binary_search(labels, start); });
}

const Symbol* FunctionIndex::symbol_at_or_before(uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  return after == symbols_.begin() ? nullptr : &*std::prev(after);
}

const Symbol* FunctionIndex::sized_symbol_around(uint64_t address) const {
  // Assembly code can have labels and second entry points inside a function.
  constexpr ptrdiff_t kMostInnerSymbols = 64;
  const Symbol* nearest = symbol_at_or_before(address);
  if (nearest == nullptr) return nullptr;
  for (ptrdiff_t back = 0; back <= std::min(nearest - symbols_.data(), kMostInnerSymbols); ++back) {
    if (address - nearest[-back].address < nearest[-back].size) return nearest - back;
  }
  return nullptr;
}

std::optional<CodeExtent> FunctionIndex::stub_at(uint64_t address) const {
  if (!stubs_) stubs_ = binary_.stubs();
  const auto after = std::ranges::upper_bound(*stubs_, address, {}, [](const Stub& stub) { return stub.range.start; });
  if (after == stubs_->begin() || !std::prev(after)->range.contains(address)) return std::nullopt;
  const Stub& stub = *std::prev(after);
  if (!stub.target.empty()) return {{stub.range, Symbol{stub.target}, true}};
  const Symbol* resolver = symbol_at_or_before(stub.resolver);
  if (resolver == nullptr || resolver->address != stub.resolver) return {{stub.range}};
  return {{stub.range, *resolver, true}};
}

// The narrowest bounds that anything but a symbol's size gives.
AddressRange FunctionIndex::bounds_around(uint64_t address, AddressRange section) const {
  AddressRange bounds = section;
  const auto cut_at = [&](uint64_t edge) {
    if (edge <= address) bounds.start = std::max(bounds.start, edge);
    if (edge > address) bounds.end = std::min(bounds.end, edge);
  };
  const AddressRange frame = frames_.at_or_before(address);
  cut_at(frame.start);
  cut_at(frame.end);
  const auto next_start = std::ranges::upper_bound(starts_, address);
  if (next_start != starts_.end()) cut_at(*next_start);
  if (next_start != starts_.begin()) cut_at(*std::prev(next_start));
  const auto next_symbol = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (next_symbol != symbols_.end()) cut_at(next_symbol->address);
  if (next_symbol != symbols_.begin()) cut_at(std::prev(next_symbol)->address + std::prev(next_symbol)->size);
  return bounds;
}

std::optional<CodeExtent> FunctionIndex::at(uint64_t address) const {
  const Section* section = binary_.code_section_at(address);
  if (section == nullptr) return std::nullopt;
  if (is_stub_section(*section)) {
    if (std::optional<CodeExtent> stub = stub_at(address)) return stub;
  }
  if (const Symbol* symbol = sized_symbol_around(address)) {
    return {{{symbol->address, symbol->address + symbol->size}, *symbol}};
  }
  CodeExtent extent{bounds_around(address, section->range)};
  const Symbol* symbol = symbol_at_or_before(address);
  if (symbol != nullptr && symbol->address == extent.range.start) extent.symbol = *symbol;
  return extent;
}

}  // namespace dwell
