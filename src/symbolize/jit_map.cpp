#include "symbolize/jit_map.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>

#include "base/text.h"
#include "symbolize/demangle.h"

namespace dwell {
namespace {

std::optional<uint64_t> take_hex_field(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value, 16);
  const size_t next = line.find_first_not_of(" \t", end - line.data());
  if (error != std::errc() || next == std::string_view::npos || line.data() + next == end) return std::nullopt;
  line.remove_prefix(next);
  return value;
}

}  // namespace

bool is_jit_map(std::string_view path) { return base_name(path).starts_with("perf-") && path.ends_with(".map"); }

void name_from_jit_map(std::string_view map, std::span<const uint64_t> addresses, NamedCode& code) {
  if (map.starts_with("\xef\xbb\xbf")) map.remove_prefix(3);
  std::vector<std::string_view> names(addresses.size());
  while (!map.empty()) {
    std::string_view line = map.substr(0, map.find('\n'));
    map.remove_prefix(std::min(line.size() + 1, map.size()));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    const std::optional<uint64_t> start = take_hex_field(line);
    const std::optional<uint64_t> size = take_hex_field(line);
    if (!start || !size) continue;
    for (auto at = std::ranges::lower_bound(addresses, *start); at != addresses.end() && *at - *start < *size; ++at) {
      names[at - addresses.begin()] = line;
    }
  }

  std::unordered_map<std::string_view, uint32_t> defined;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    const auto [known, is_new] = defined.try_emplace(names[i]);
    if (is_new) {
      SourceName source = demangle(names[i]);
      known->second = code.define({std::move(source.name), std::move(source.parameters), source.language});
    }
    code.chains[i] = {{known->second}};
  }
}

}  // namespace dwell
