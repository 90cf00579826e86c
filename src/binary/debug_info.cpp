#include "binary/debug_info.h"

#include "base/error.h"
#include "binary/compression.h"
#include "binary/debug_map.h"

namespace dwell {

DebugInfo::DebugInfo(const Binary& binary, std::string path) : binary_(binary), path_(std::move(path)) {
  try {
    if (!has_dwarf(binary)) separate_ = find_debug_file(binary, path_);
    if (!has_full_symbols()) mini_ = open_mini_debug_info(binary);
  } catch (const Error&) {
    return;  // The binary's own tables still serve.
  }
}

std::vector<Symbol> DebugInfo::symbols() const {
  std::vector<Symbol> symbols = binary_.symbols();
  for (const Binary* other : {separate_.binary.get(), mini_.get()}) {
    if (other == nullptr || !binary_.is_stripped()) continue;
    const std::vector<Symbol> more = other->symbols();
    symbols.insert(symbols.end(), more.begin(), more.end());
  }
  return symbols;
}

std::vector<InlineChain> DebugInfo::inline_chains(std::span<const uint64_t> addresses) const {
  if (has_dwarf(binary_)) return read_dwarf(binary_, path_, addresses);
  if (separate_.binary && has_dwarf(*separate_.binary)) return read_dwarf(*separate_.binary, separate_.path, addresses);
  return read_debug_map(binary_, path_, addresses);
}

bool DebugInfo::has_full_symbols() const {
  return !binary_.is_stripped() || mini_ || (separate_.binary && !separate_.binary->is_stripped());
}

bool DebugInfo::has_lines() const {
  return has_dwarf(binary_) || (separate_.binary && has_dwarf(*separate_.binary)) || has_debug_objects(binary_, path_);
}

}  // namespace dwell
