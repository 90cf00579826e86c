#include "symbolize/demangle.h"

#include <algorithm>
#include <array>
#include <optional>

#include "binary/mangling.h"
#include "symbolize/ocaml_names.h"
#include "symbolize/rust_names.h"

namespace dwell {
namespace {

constexpr size_t kLongestSymbol = 1 << 16;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_clone_mark(std::string_view word) {
  static constexpr std::array<std::string_view, 14> kMarks = {
      "cold", "part",   "isra",        "constprop", "lto_priv", "localalias", "clone",
      "llvm", "__uniq", "specialized", "__part",    "argelim",  "argprom",    "abi0"};
  return std::ranges::find(kMarks, word) != kMarks.end();
}

std::optional<SourceName> demangle_mangled(std::string_view symbol) {
  if (std::optional<std::string> name = demangle_ocaml(symbol)) return {{std::move(*name), Language::kOCaml}};
  if (std::optional<std::string> name = tidy_rust_name(symbol)) return {{std::move(*name), Language::kRust}};
  if (!symbol.starts_with('_')) return std::nullopt;
  if (std::optional<std::string> name = demangle_rust_legacy(symbol)) return {{std::move(*name), Language::kRust}};
  // In the other schemes, a dot can only start a suffix.
  symbol = symbol.substr(0, symbol.find('.'));
  if (std::optional<std::string> name = demangle_rust_v0(symbol)) return {{std::move(*name), Language::kRust}};
  // The parser would take any other word for the name of a type.
  if (!symbol.starts_with("_Z") && !symbol.starts_with("___Z")) return std::nullopt;
  std::optional<CppName> cpp = demangle_itanium(symbol);
  if (!cpp) return std::nullopt;
  return {{std::move(cpp->name), Language::kCpp, std::move(cpp->parameters)}};
}

}  // namespace

std::string_view without_clone_suffix(std::string_view symbol) {
  // Only a number, as in "python3.11", is no suffix.
  std::string_view shortest = symbol;
  for (size_t dot = symbol.rfind('.'); dot != std::string_view::npos && dot != 0; dot = symbol.rfind('.')) {
    const std::string_view word = symbol.substr(dot + 1);
    symbol = symbol.substr(0, dot);
    if (is_number(word)) continue;
    // Without their number, the other marks are also names that Go and Java functions have.
    const bool is_numbered = shortest.size() > dot + 1 + word.size();
    if (!is_clone_mark(word) || !(is_numbered || word == "cold" || word == "localalias" || word == "abi0")) break;
    shortest = symbol;
  }
  return shortest;
}

SourceName demangle(std::string_view symbol) {
  if (symbol.size() > kLongestSymbol) return {std::string(symbol)};
  constexpr std::string_view kStub = "@plt";
  const bool is_stub = symbol.ends_with(kStub);
  if (is_stub) symbol.remove_suffix(kStub.size());

  std::optional<SourceName> source = demangle_mangled(symbol);
  if (!source && symbol.starts_with('_')) source = demangle_mangled(symbol.substr(1));
  if (!source) source = {std::string(without_clone_suffix(symbol))};
  if (is_stub) source->name += kStub;
  return std::move(*source);
}

}  // namespace dwell
