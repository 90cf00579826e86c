#include "binary/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "base/parallel.h"
#include "binary/compression.h"
#include "binary/debug_files.h"
#include "binary/dwarf_entries.h"
#include "binary/guard.h"
#include "binary/llvm_errors.h"

namespace dwell {
namespace {

// The sections that names and lines need. The others, often half of the whole, are never unpacked.
class DwarfSections {
 public:
  explicit DwarfSections(const Binary& binary) {
    parallel_for(kNames.size(), [&](size_t i) { guarded([&] { sections_[i] = debug_section(binary, kNames[i]); }); });
  }

  // A context caches what it parses, so each thread needs its own.
  std::unique_ptr<llvm::DWARFContext> new_context() const {
    llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> buffers;
    for (size_t i = 0; i < kNames.size(); ++i) {
      buffers[kNames[i]] = llvm::MemoryBuffer::getMemBuffer(sections_[i].bytes, "", false);
    }
    return llvm::DWARFContext::create(buffers, 8, true, llvm::consumeError, llvm::consumeError);
  }

 private:
  static constexpr std::array<std::string_view, 10> kNames = {
      "debug_info",        "debug_line", "debug_abbrev",  "debug_str",    "debug_line_str",
      "debug_str_offsets", "debug_addr", "debug_aranges", "debug_ranges", "debug_rnglists"};

  std::array<SharedBytes, kNames.size()> sections_;
};

// Sorted addresses to look up.
struct Targets {
  std::vector<uint64_t> addresses;
  // A linker leaves the debug information of code that it drops, with addresses that count from 0.
  uint64_t first_code = 0;

  template <typename Visit>
  void each_in(uint64_t start, uint64_t end, Visit visit) const {
    if (start < first_code) return;
    for (auto at = std::ranges::lower_bound(addresses, start); at != addresses.end() && *at < end; ++at) {
      visit(at - addresses.begin());
    }
  }

  template <typename Visit>
  void each_in(const llvm::DWARFDie& die, Visit visit) const {
    for (const llvm::DWARFAddressRange& range : or_empty(die.getAddressRanges()))
      each_in(range.LowPC, range.HighPC, visit);
  }
};

struct UnitJob {
  uint64_t offset = 0;
  std::vector<size_t> targets;
};

std::vector<UnitJob> assign_units(llvm::DWARFContext& context, const Targets& targets) {
  std::vector<std::optional<uint64_t>> unit_of(targets.addresses.size());
  size_t unassigned = unit_of.size();
  const auto assign_to = [&](uint64_t unit) {
    return [&, unit](size_t target) {
      if (unit_of[target]) return;
      unit_of[target] = unit;
      --unassigned;
    };
  };

  std::unordered_set<uint64_t> indexed;
  const llvm::DWARFDataExtractor index(context.getDWARFObj().getArangesSection(), true, 0);
  llvm::DWARFDebugArangeSet set;
  for (uint64_t offset = 0;
       index.isValidOffset(offset) && !llvm::errorToBool(set.extract(index, &offset, llvm::consumeError));) {
    indexed.insert(set.getCompileUnitDIEOffset());
    for (const auto& range : set.descriptors()) {
      targets.each_in(range.Address, range.getEndAddress(), assign_to(set.getCompileUnitDIEOffset()));
    }
  }
  // Clang writes no index, so each of its units has to be asked.
  for (const auto& unit : context.compile_units()) {
    if (unassigned == 0) break;
    if (!indexed.contains(unit->getOffset()) && unit->getUnitDIE())
      targets.each_in(unit->getUnitDIE(), assign_to(unit->getOffset()));
  }

  std::map<uint64_t, std::vector<size_t>> by_unit;
  for (size_t target = 0; target < unit_of.size(); ++target) {
    if (unit_of[target]) by_unit[*unit_of[target]].push_back(target);
  }
  std::vector<UnitJob> jobs;
  jobs.reserve(by_unit.size());
  for (auto& [offset, inside] : by_unit) jobs.push_back({offset, std::move(inside)});
  return jobs;
}

// For each target, the entries of its function and of the calls inlined there, found in one pass over the unit.
std::vector<std::vector<DwarfEntry>> find_entries(DwarfEntries& entries, llvm::DWARFUnit& unit,
                                                  const Targets& targets) {
  std::vector<std::vector<DwarfEntry>> found(targets.addresses.size());
  std::vector<uint32_t> depth_reached(found.size());
  std::vector<uint64_t> hit_functions;
  entries.walk(unit, [&](const DwarfEntry& entry, uint32_t depth, uint64_t enclosing) {
    const bool is_function = entry.entry.getTag() == llvm::dwarf::DW_TAG_subprogram;
    if (!is_function && !std::ranges::binary_search(hit_functions, enclosing)) return false;
    bool is_hit = false;
    targets.each_in(entry.die(), [&](size_t target) {
      std::vector<DwarfEntry>& chain = found[target];
      // Functions that the linker folded into one claim the same addresses, and the first keeps them.
      const bool goes_deeper =
          !chain.empty() && chain[0].entry.getOffset() == enclosing && depth > depth_reached[target];
      if (is_function ? !chain.empty() : !goes_deeper) return;
      chain.push_back(entry);
      depth_reached[target] = depth;
      is_hit = true;
    });
    if (is_function && is_hit) hit_functions.push_back(entry.entry.getOffset());
    // A lambda's code can be described inside any function.
    return is_function || is_hit;
  });
  return found;
}

std::vector<InlineChain> read_unit(DwarfEntries& entries, llvm::DWARFUnit& unit, const Targets& targets) {
  // With -gsplit-dwarf, the entries are in a .dwo file.
  llvm::DWARFUnit* full_unit = unit.getNonSkeletonUnitDIE().getDwarfUnit();
  if (full_unit == nullptr) return {};
  const std::vector<std::vector<DwarfEntry>> found = find_entries(entries, *full_unit, targets);
  const auto lines = entries.read_lines(unit);
  std::erase_if(lines->Sequences, [&](const auto& sequence) { return sequence.LowPC < targets.first_code; });

  std::vector<InlineChain> chains(found.size());
  for (size_t target = 0; target < found.size(); ++target) {
    InlineChain& chain = chains[target];
    chain.reserve(found[target].size());
    for (const DwarfEntry& entry : found[target]) {
      if (!chain.empty()) {
        chain.back().file = entries.file(unit, entry.number(llvm::dwarf::DW_AT_call_file));
        chain.back().line = entry.number(llvm::dwarf::DW_AT_call_line);
      }
      chain.push_back({entries.function(entry)});
    }
    const uint32_t row = lines->lookupAddress({targets.addresses[target]});
    if (row >= lines->Rows.size()) continue;
    if (chain.empty()) chain.emplace_back();
    chain.back().file = entries.file(unit, lines->Rows[row].File);
    chain.back().line = lines->Rows[row].Line;
  }
  entries.forget(*full_unit);
  entries.forget(unit);
  unit.clear();
  return chains;
}

uint64_t first_code_address(const Binary& binary) {
  uint64_t first = UINT64_MAX;
  for (const Section& section : binary.sections()) {
    if (section.is_code) first = std::min(first, section.range.start);
  }
  return first;
}

}  // namespace

std::vector<InlineChain> read_dwarf(const Binary& binary, const std::string& path,
                                    std::span<const uint64_t> addresses) {
  const DwarfSections sections(binary);
  const DebugFile supplement_file = find_supplement(binary, path);
  std::optional<DwarfSections> supplement;
  if (supplement_file.binary) supplement.emplace(*supplement_file.binary);

  const Targets all{{addresses.begin(), addresses.end()}, first_code_address(binary)};
  const std::vector<UnitJob> jobs = assign_units(*sections.new_context(), all);
  std::vector<InlineChain> chains(addresses.size());
  const auto work = [&](JobQueue& queue) {
    const auto context = sections.new_context();
    const auto supplement_context = supplement ? supplement->new_context() : nullptr;
    DwarfEntries entries(supplement_context.get());
    while (const std::optional<size_t> next = queue.take()) {
      const UnitJob& job = jobs[*next];
      llvm::DWARFUnit* unit = context->getCompileUnitForOffset(job.offset);
      if (unit == nullptr) continue;
      Targets targets{.first_code = all.first_code};
      for (const size_t target : job.targets) targets.addresses.push_back(addresses[target]);
      std::vector<InlineChain> found = read_unit(entries, *unit, targets);
      for (size_t i = 0; i < found.size(); ++i) chains[job.targets[i]] = std::move(found[i]);
    }
  };
  run_workers(jobs.size(), [&](JobQueue& queue) { guarded([&] { work(queue); }); });
  return chains;
}

}  // namespace dwell
