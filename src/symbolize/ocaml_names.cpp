#include "symbolize/ocaml_names.h"

#include <algorithm>
#include <charconv>

namespace dwell {
namespace {

constexpr std::string_view kUnitSeparator = "__";

bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_small(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_symbol_letter(char letter) {
  return is_capital(letter) || is_small(letter) || is_digit(letter) || letter == '_' || letter == '.' || letter == '$';
}

// Turns "$2b" into "+". From 5.4, symbols on macOS have "$$2b".
std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const size_t marks = text.starts_with("$$") ? 2 : 1;
    unsigned byte = 0;
    const char* digits = text.data() + marks;
    if (text[0] == '$' && text.size() >= marks + 2 && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      text.remove_prefix(marks + 2);
    } else {
      plain += text[0];
      text.remove_prefix(1);
    }
  }
  return plain;
}

// Until 5.1, "__" joined both the parts of a unit's name and the unit to the function. Only the former start with a
// capital, but for dune's "exe" and the standard library's modules from 4.07 to 4.12.
size_t end_of_old_unit(std::string_view name) {
  size_t end = name.find(kUnitSeparator);
  while (end != std::string_view::npos) {
    const std::string_view rest = name.substr(end + 2);
    const size_t next = name.find(kUnitSeparator, end + 2);
    if (next == std::string_view::npos) break;
    const bool is_known_part =
        (name.substr(0, end) == "Stdlib" && is_small(rest[0])) || name.substr(0, next) == "Dune__exe";
    // dune's module of aliases is named "Lib__".
    if (!is_capital(rest[0]) && !is_known_part && rest != "__entry") break;
    end = next;
  }
  return end;
}

// The lengths of the unit's name and of the separator after it.
std::pair<size_t, size_t> find_unit(std::string_view name) {
  if (const size_t dot = name.find('.'); dot != std::string_view::npos) return {dot, 1};
  const size_t old_end = end_of_old_unit(name);
  // From 5.4, macOS has "$" here. Before, "$" starts an escape, which the unit's "__" comes before.
  const size_t dollar = name.find('$');
  if (dollar != std::string_view::npos && (dollar < old_end || is_capital(name[std::min(old_end + 2, dollar)])))
    return {dollar, 1};
  return {old_end, 2};
}

std::string_view without_stamp(std::string_view name) {
  const size_t stamp = name.find_last_not_of("0123456789");
  const bool has_stamp = stamp != std::string_view::npos && stamp != 0 && stamp + 1 < name.size() && name[stamp] == '_';
  return has_stamp ? name.substr(0, stamp) : name;
}

std::string function_name(std::string_view mangled) {
  std::string name = unescaped(without_stamp(mangled));
  if (name == "fun" || name.starts_with("anon_fn")) return std::string(kOCamlClosure);
  const bool is_operator = name.find_first_of("!$%&*+-./:<=>?@^|~#") != std::string::npos;
  return is_operator ? "(" + name + ")" : name;
}

}  // namespace

std::optional<OCamlSymbol> parse_ocaml_symbol(std::string_view symbol) {
  if (!symbol.starts_with("caml") || symbol.size() < 5 || !is_capital(symbol[4])) return std::nullopt;
  if (!std::ranges::all_of(symbol, is_symbol_letter)) return std::nullopt;
  symbol.remove_prefix(4);
  const auto [length, separator] = find_unit(symbol);
  if (length == std::string_view::npos || length + separator == symbol.size()) return std::nullopt;
  return {{ocaml_module_name(unescaped(symbol.substr(0, length))), function_name(symbol.substr(length + separator))}};
}

std::optional<std::string> demangle_ocaml(std::string_view symbol) {
  const std::optional<OCamlSymbol> parts = parse_ocaml_symbol(symbol);
  if (!parts) return std::nullopt;
  return parts->module + "." + parts->function;
}

std::string ocaml_module_name(std::string_view unit) {
  constexpr std::string_view kDuneWrapper = "Dune__exe__";
  if (unit.starts_with(kDuneWrapper) && unit != kDuneWrapper) unit.remove_prefix(kDuneWrapper.size());
  if (unit.ends_with(kUnitSeparator)) unit.remove_suffix(2);
  std::string name(unit);
  if (name.starts_with("Stdlib__") && is_small(name[8])) name[8] += 'A' - 'a';
  for (size_t at = name.find(kUnitSeparator); at != std::string::npos; at = name.find(kUnitSeparator, at + 1)) {
    if (is_capital(name[at + 2])) name.erase(at, 1)[at] = '.';
  }
  return name;
}

std::string ocaml_scope_name(std::string_view scope) {
  const size_t end = std::min(scope.find('.'), scope.size());
  return ocaml_module_name(scope.substr(0, end)).append(scope.substr(end));
}

}  // namespace dwell
