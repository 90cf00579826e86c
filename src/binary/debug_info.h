#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "binary/debug_files.h"
#include "binary/dwarf.h"

namespace dwell {

// All that is known of a linked file's code, from the file itself and from those that belong with it.
class DebugInfo {
 public:
  // `path` is where the binary is installed. A debug file that cannot be read is left out.
  DebugInfo(const Binary& binary, std::string path);

  std::vector<Symbol> symbols() const;
  // For sorted addresses. Throws Error.
  std::vector<InlineChain> inline_chains(std::span<const uint64_t> addresses) const;

  // Empty if there is none.
  const std::string& separate_file() const { return separate_.path; }
  bool has_full_symbols() const;
  bool has_lines() const;

 private:
  const Binary& binary_;
  std::string path_;
  DebugFile separate_;
  std::unique_ptr<Binary> mini_;
};

}  // namespace dwell
