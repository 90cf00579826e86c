#include "record/calls/routines.h"

#include <algorithm>

#include "base/error.h"
#include "binary/function_index.h"
#include "binary/plt.h"
#include "record/calls/instruction.h"
#include "symbolize/demangle.h"
#include "unwind/cfi.h"

namespace dwell::calls {
namespace {

unwind::Bytes section_table(const Binary& binary, std::string_view name) {
  const Section* section = binary.section(name);
  return section == nullptr ? unwind::Bytes() : as_code(section->bytes, section->range.start);
}

bool has_suffix(std::string_view symbol, std::string_view suffix) {
  return symbol.find(suffix, without_clone_suffix(symbol).size()) != std::string_view::npos;
}

// A stub takes the top of the stack for a return address, and writes below it. That is safe only as a call arrives.
Routine classify(const unwind::Code& tables, const CodeExtent& extent, unwind::Bytes code) {
  using unwind::x86_64::kRip;
  using unwind::x86_64::kRsp;
  Routine routine = {code, extent.symbol ? extent.symbol->name : ""};
  unwind::Fde fde;
  unwind::Row row;
  routine.has_unwind_entry =
      find_fde(tables, code.address, fde) && run_cfi(unwind::kX86_64, tables.eh_frame, fde, code.address, row);
  const bool starts_as_called = row.cfa.kind == unwind::CfaRule::kRegister && row.cfa.base == kRsp &&
                                row.cfa.offset == 8 && row.registers[kRip].kind == unwind::RegisterRule::kAtOffset;
  const bool is_outermost = row.registers[kRip].kind == unwind::RegisterRule::kUndefined;
  if (has_suffix(routine.symbol, ".cold") || is_outermost) {
    routine.kind = Routine::kFragment;
  } else if (routine.has_unwind_entry && !starts_as_called) {
    routine.kind = extent.symbol ? Routine::kIrregular : Routine::kFragment;
  } else if (has_suffix(routine.symbol, ".part.")) {
    routine.kind = Routine::kSplitOff;
  } else if (!extent.symbol || (extent.symbol->size == 0 && !routine.has_unwind_entry)) {
    routine.kind = Routine::kUnsure;
  }
  return routine;
}

}  // namespace

const Routine* Routines::holding(uint32_t address) const {
  const size_t after = std::ranges::upper_bound(starts, address) - starts.begin();
  return after != 0 && address < list[after - 1].end() ? &list[after - 1] : nullptr;
}

Routines find_routines(const Binary& binary, const std::vector<Symbol>& symbols) {
  std::vector<uint64_t> starts;
  for (const Symbol& symbol : symbols) {
    if (symbol.kind == SymbolKind::kCode) starts.push_back(symbol.address);
  }
  const size_t named = starts.size();
  std::ranges::sort(starts);
  const std::vector<uint64_t> symbol_starts = starts;
  for (const AddressRange& frame : all_frame_ranges(binary)) starts.push_back(frame.start);
  std::ranges::inplace_merge(starts, starts.begin() + named);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  const FunctionIndex index(binary, symbols);
  const unwind::Code tables = {.eh_frame = section_table(binary, "eh_frame"),
                               .eh_frame_hdr = section_table(binary, "eh_frame_hdr")};
  Routines routines;
  for (const uint64_t start : starts) {
    const Section* section = binary.code_section_at(start);
    if (section == nullptr || is_stub_section(*section)) continue;
    if (section->range.end > INT32_MAX) fail("its code is linked above 2 GiB");
    const std::optional<CodeExtent> extent = index.at(start);
    if (!extent || extent->range.start != start) {
      if (std::ranges::binary_search(symbol_starts, start)) routines.entries.push_back(start);
      continue;
    }
    if (!routines.list.empty() && routines.list.back().end() > start) {
      routines.list.back().code.size = start - routines.list.back().start();
    }
    unwind::Bytes code = as_code(section->bytes, section->range.start).from(start);
    code.size = std::min(code.size, extent->range.end - start);
    if (code.size == 0) continue;
    routines.list.push_back(classify(tables, *extent, code));
    routines.starts.push_back(start);
  }
  return routines;
}

bool continues_call(const Routine& source, const Routine& target) {
  const bool may_continue =
      source.kind == Routine::kFragment || (source.kind == Routine::kFunction && target.kind == Routine::kSplitOff);
  return may_continue && !source.symbol.empty() &&
         without_clone_suffix(source.symbol) == without_clone_suffix(target.symbol);
}

}  // namespace dwell::calls
