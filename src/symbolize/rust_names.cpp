#include "symbolize/rust_names.h"

#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "binary/mangling.h"

namespace dwell {
namespace {

bool is_rust_hash(std::string_view part) {
  return part.size() == 17 && part[0] == 'h' && part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

// The text for what stands between two dollar signs.
std::string rust_escape(std::string_view code) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 8> kNamed = {
      {{"SP", "@"}, {"BP", "*"}, {"RF", "&"}, {"LT", "<"}, {"GT", ">"}, {"LP", "("}, {"RP", ")"}, {"C", ","}}};
  for (const auto& [name, text] : kNamed) {
    if (code == name) return text;
  }
  uint32_t point = 0;
  if (code.starts_with('u')) std::from_chars(code.data() + 1, code.data() + code.size(), point, 16);
  return point == 0 ? "" : utf8_of(point);
}

void append_rust_part(std::string_view part, std::string& name) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  while (!part.empty()) {
    const size_t close = part[0] == '$' ? part.find('$', 1) : std::string_view::npos;
    const std::string escaped = close == std::string_view::npos ? "" : rust_escape(part.substr(1, close - 1));
    if (!escaped.empty()) {
      name += escaped;
      part.remove_prefix(close + 1);
    } else if (part.starts_with("..")) {
      name += "::";
      part.remove_prefix(2);
    } else {
      name += part[0];
      part.remove_prefix(1);
    }
  }
}

}  // namespace

std::optional<std::string> demangle_rust_legacy(std::string_view symbol) {
  if (!symbol.starts_with("_ZN")) return std::nullopt;
  symbol.remove_prefix(3);
  std::vector<std::string_view> parts;
  while (!symbol.starts_with('E')) {
    size_t length = 0;
    const auto [end, error] = std::from_chars(symbol.data(), symbol.data() + symbol.size(), length);
    symbol.remove_prefix(end - symbol.data());
    if (error != std::errc() || length > symbol.size()) return std::nullopt;
    parts.push_back(symbol.substr(0, length));
    symbol.remove_prefix(length);
  }
  if (parts.size() < 2 || !is_rust_hash(parts.back()) || !(symbol == "E" || symbol.starts_with("E.")))
    return std::nullopt;
  parts.pop_back();

  std::string name;
  for (const std::string_view part : parts) {
    if (!name.empty()) name += "::";
    append_rust_part(part, name);
  }
  return name;
}

std::optional<std::string> tidy_rust_name(std::string_view name) {
  const size_t hash = name.rfind("::h");
  if (hash == std::string_view::npos || !is_rust_hash(name.substr(hash + 2, 17))) return std::nullopt;
  const std::string_view suffix = name.substr(hash + 19);
  if (!suffix.empty() && !suffix.starts_with('.') && !suffix.starts_with(" (.")) return std::nullopt;

  std::string tidy;
  for (size_t start = 0; start < hash;) {
    const size_t end = name.find("::", start);
    if (start != 0) tidy += "::";
    append_rust_part(name.substr(start, end - start), tidy);
    start = end + 2;
  }
  return tidy;
}

}  // namespace dwell
