#pragma once

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "binary/dwarf.h"

namespace dwell {

// LLVM's own entries point into an array of a whole unit's, which it never frees. This one stands alone.
struct DwarfEntry {
  llvm::DWARFUnit* unit = nullptr;
  llvm::DWARFDebugInfoEntry entry;

  llvm::DWARFDie die() const { return {unit, &entry}; }
  uint64_t number(llvm::dwarf::Attribute attribute) const { return llvm::dwarf::toUnsigned(die().find(attribute), 0); }
};

// Follows references between entries, also into a dwz supplement, which LLVM does not.
class DwarfEntries {
 public:
  explicit DwarfEntries(llvm::DWARFContext* supplement) : supplement_(supplement) {}

  // Takes an entry, its depth, and the offset of the function or type around it. False skips what is inside the entry.
  using Visitor = llvm::function_ref<bool(const DwarfEntry&, uint32_t, uint64_t)>;
  // Visits each function and inlined call in the unit, in order.
  void walk(llvm::DWARFUnit& unit, Visitor visit);
  // The unit's line program, whose list of files file() then shares.
  std::unique_ptr<llvm::DWARFDebugLine::LineTable> read_lines(llvm::DWARFUnit& unit);

  std::shared_ptr<const DebugFunction> function(const DwarfEntry& entry) { return function_at_depth(entry, 0); }
  SharedPath file(llvm::DWARFUnit& unit, uint64_t index);
  void forget(const llvm::DWARFUnit& unit) { units_.erase(&unit); }

 private:
  // A namespace, type or function that has entries inside it.
  struct Scope {
    uint64_t start = 0;
    uint64_t end = 0;
    uint32_t parent = 0;  // Scope 0 is the unit.
  };

  struct UnitCache {
    std::vector<Scope> scopes;
    std::optional<llvm::DWARFDebugLine::Prologue> prologue;
    std::unordered_map<uint64_t, SharedPath> files;
    std::unordered_map<uint64_t, std::shared_ptr<const DebugFunction>> functions;
  };

  std::optional<DwarfEntry> follow(const DwarfEntry& from, llvm::dwarf::Attribute attribute) const;
  std::string_view text(const llvm::DWARFDie& die, llvm::ArrayRef<llvm::dwarf::Attribute> attributes) const;
  std::shared_ptr<const DebugFunction> function_at_depth(const DwarfEntry& entry, int depth);
  DebugFunction describe(DwarfEntry entry, Language language, int depth);
  std::string scopes_around(const DwarfEntry& declaration, int depth);
  std::string scope_name(const DwarfEntry& scope, const DwarfEntry& declaration) const;

  llvm::DWARFContext* supplement_;
  std::unordered_map<const llvm::DWARFUnit*, UnitCache> units_;
};

}  // namespace dwell
