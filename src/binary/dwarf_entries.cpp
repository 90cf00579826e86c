#include "binary/dwarf_entries.h"

#include <llvm/Support/Path.h>

#include <algorithm>

#include "binary/dwarf_line_forms.h"
#include "binary/mangling.h"

namespace dwell {
namespace {

namespace dw = llvm::dwarf;

// Of references from one entry to the next, and of functions within functions. A damaged file may have a cycle.
constexpr int kLongestChain = 16;

std::optional<DwarfEntry> entry_at(llvm::DWARFUnit* unit, uint64_t offset) {
  // Reading the unit's own entry sets the bases that its strings and addresses count from.
  if (unit == nullptr || !unit->getUnitDIE()) return std::nullopt;
  DwarfEntry found{unit};
  if (!found.entry.extractFast(*unit, &offset, unit->getDebugInfoExtractor(), unit->getNextUnitOffset(), 0) ||
      found.entry.getAbbreviationDeclarationPtr() == nullptr) {
    return std::nullopt;
  }
  return found;
}

// 0 if the entry does not say, as Clang's never do.
uint64_t sibling_offset(const DwarfEntry& entry) {
  const std::optional<llvm::DWARFFormValue> sibling = entry.die().find(dw::DW_AT_sibling);
  return sibling ? entry.unit->getOffset() + sibling->getAsRelativeReference().value_or(0) : 0;
}

bool is_scope(dw::Tag tag) {
  return tag == dw::DW_TAG_namespace || tag == dw::DW_TAG_structure_type || tag == dw::DW_TAG_class_type ||
         tag == dw::DW_TAG_union_type || tag == dw::DW_TAG_subprogram;
}

Language language_of(llvm::DWARFUnit& unit) {
  const auto code = static_cast<dw::SourceLanguage>(dw::toUnsigned(unit.getUnitDIE().find(dw::DW_AT_language), 0));
  if (code == dw::DW_LANG_Rust) return Language::kRust;
  if (code == dw::DW_LANG_Go) return Language::kGo;
  if (code == dw::DW_LANG_OCaml) return Language::kOCaml;
  const llvm::StringRef name = dw::LanguageString(code);
  if (name.contains("C_plus_plus")) return Language::kCpp;
  return name.rtrim("0123456789") == "DW_LANG_C" ? Language::kC : Language::kUnknown;
}

// A split unit's lines and folder are those of its skeleton.
llvm::DWARFUnit& owner_of_lines(llvm::DWARFUnit& unit) {
  return unit.getLinkedUnit() != nullptr ? *unit.getLinkedUnit() : unit;
}

template <typename Parse>
void parse_line_program(llvm::DWARFUnit& unit, Parse parse) {
  std::optional<uint64_t> offset = dw::toSectionOffset(unit.getUnitDIE().find(dw::DW_AT_stmt_list));
  if (!offset) return;
  llvm::DWARFDataExtractor data(unit.getContext().getDWARFObj(), unit.getLineSection(), true, 8);
  if (has_known_forms(data, *offset)) llvm::consumeError(parse(data, &*offset));
}

}  // namespace

void DwarfEntries::walk(llvm::DWARFUnit& unit, Visitor visit) {
  const llvm::DWARFDataExtractor data = unit.getDebugInfoExtractor();
  const uint64_t end = unit.getNextUnitOffset();
  std::vector<Scope>& scopes = units_[&unit].scopes;
  scopes = {{0, end}};
  // The innermost scope at each depth.
  std::vector<uint32_t> open = {0};
  DwarfEntry current{&unit};
  uint64_t offset = unit.getOffset() + unit.getHeaderSize();
  while (offset < end && current.entry.extractFast(unit, &offset, data, end, 0)) {
    // A length that lies can wrap the offset round, and the walk would never end.
    if (offset <= current.entry.getOffset()) break;
    if (current.entry.getAbbreviationDeclarationPtr() == nullptr) {
      if (open.size() <= 2) break;
      if (open.back() != open[open.size() - 2]) scopes[open.back()].end = offset;
      open.pop_back();
      continue;
    }
    const dw::Tag tag = current.entry.getTag();
    const bool is_code = tag == dw::DW_TAG_subprogram || tag == dw::DW_TAG_inlined_subroutine;
    const bool is_wanted = !is_code || visit(current, open.size(), scopes[open.back()].start);
    if (!current.entry.hasChildren()) continue;
    if (const uint64_t next = is_wanted ? 0 : sibling_offset(current); next > offset) {
      offset = next;
      continue;
    }
    if (is_scope(tag)) scopes.push_back({current.entry.getOffset(), end, open.back()});
    open.push_back(is_scope(tag) ? scopes.size() - 1 : open.back());
  }
}

std::unique_ptr<llvm::DWARFDebugLine::LineTable> DwarfEntries::read_lines(llvm::DWARFUnit& unit) {
  auto table = std::make_unique<llvm::DWARFDebugLine::LineTable>();
  parse_line_program(unit, [&](llvm::DWARFDataExtractor& data, uint64_t* offset) {
    return table->parse(data, offset, unit.getContext(), &unit, llvm::consumeError);
  });
  units_[&unit].prologue = std::move(table->Prologue);
  return table;
}

SharedPath DwarfEntries::file(llvm::DWARFUnit& unit, uint64_t index) {
  llvm::DWARFUnit& owner = owner_of_lines(unit);
  UnitCache& cache = units_[&owner];
  const auto [known, is_new] = cache.files.try_emplace(index);
  if (!is_new) return known->second;
  if (!cache.prologue) {
    cache.prologue.emplace();
    parse_line_program(owner, [&](llvm::DWARFDataExtractor& data, uint64_t* offset) {
      return cache.prologue->parse(data, offset, llvm::consumeError, owner.getContext(), &owner);
    });
  }
  std::string path;
  if (cache.prologue->getFileNameByIndex(index, text(owner.getUnitDIE(), dw::DW_AT_comp_dir),
                                         llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path)) {
    llvm::SmallString<256> tidy(path);
    llvm::sys::path::remove_dots(tidy, true);
    known->second = std::make_shared<std::string>(tidy.str());
  }
  return known->second;
}

std::optional<DwarfEntry> DwarfEntries::follow(const DwarfEntry& from, dw::Attribute attribute) const {
  const std::optional<llvm::DWARFFormValue> value = from.die().find(attribute);
  if (!value) return std::nullopt;
  if (const auto offset = value->getAsRelativeReference()) return entry_at(from.unit, from.unit->getOffset() + *offset);
  if (const auto offset = value->getAsDebugInfoReference()) {
    return entry_at(from.unit->getUnitVector().getUnitForOffset(*offset), *offset);
  }
  const std::optional<uint64_t> offset = value->getAsSupplementaryReference();
  if (!offset || supplement_ == nullptr) return std::nullopt;
  return entry_at(supplement_->getCompileUnitForOffset(*offset), *offset);
}

std::string_view DwarfEntries::text(const llvm::DWARFDie& die, llvm::ArrayRef<dw::Attribute> attributes) const {
  const std::optional<llvm::DWARFFormValue> value = die.find(attributes);
  if (!value) return {};
  if (value->getForm() != dw::DW_FORM_GNU_strp_alt && value->getForm() != dw::DW_FORM_strp_sup) {
    return dw::toStringRef(value);
  }
  uint64_t offset = value->getRawUValue();
  return supplement_ != nullptr ? supplement_->getStringExtractor().getCStrRef(&offset) : "";
}

std::shared_ptr<const DebugFunction> DwarfEntries::function_at_depth(const DwarfEntry& entry, int depth) {
  const DwarfEntry origin = follow(entry, dw::DW_AT_abstract_origin).value_or(entry);
  auto& known = units_[origin.unit].functions[origin.entry.getOffset()];
  if (known) return known;
  // A unit that dwz made has no language of its own, and one from link-time optimisation has a mixture.
  Language language = language_of(*origin.unit);
  if (language == Language::kUnknown) language = language_of(*entry.unit);
  known = std::make_shared<DebugFunction>(describe(origin, language, depth));
  return known;
}

// Each attribute comes from the first entry that has it, on the way from a definition to its declaration.
DebugFunction DwarfEntries::describe(DwarfEntry entry, Language language, int depth) {
  DebugFunction function{.language = language};
  for (int step = 0; step < kLongestChain; ++step) {
    const llvm::DWARFDie die = entry.die();
    if (function.symbol.empty()) function.symbol = text(die, {dw::DW_AT_linkage_name, dw::DW_AT_MIPS_linkage_name});
    if (function.name.empty()) function.name = text(die, dw::DW_AT_name);
    if (function.line == 0) function.line = entry.number(dw::DW_AT_decl_line);
    if (const auto index = dw::toUnsigned(die.find(dw::DW_AT_decl_file)); index && !function.file) {
      function.file = file(*entry.unit, *index);
    }
    std::optional<DwarfEntry> next = follow(entry, dw::DW_AT_abstract_origin);
    if (!next) next = follow(entry, dw::DW_AT_specification);
    if (!next) break;
    entry = *next;
  }
  const bool has_scopes = language == Language::kCpp || language == Language::kRust;
  if (has_scopes && function.symbol.empty() && !function.name.empty() && depth < kLongestChain) {
    function.name.insert(0, scopes_around(entry, depth));
  }
  return function;
}

// Such as "ns::Type::".
std::string DwarfEntries::scopes_around(const DwarfEntry& declaration, int depth) {
  const std::vector<Scope>& scopes = units_[declaration.unit].scopes;
  if (scopes.empty()) walk(*declaration.unit, [](const DwarfEntry&, uint32_t, uint64_t) { return true; });
  const uint64_t offset = declaration.entry.getOffset();
  uint32_t index = std::ranges::lower_bound(scopes, offset, {}, &Scope::start) - scopes.begin() - 1;
  std::string prefix;
  for (int step = 0; index != 0 && step < 4 * kLongestChain; index = scopes[index].parent) {
    const std::optional<DwarfEntry> scope = entry_at(declaration.unit, scopes[index].start);
    if (scopes[index].end <= offset || !scope) continue;
    ++step;
    if (scope->entry.getTag() == dw::DW_TAG_subprogram) {
      const std::shared_ptr<const DebugFunction> outer = function_at_depth(*scope, depth + 1);
      return demangle_itanium(outer->symbol).value_or(CppName{outer->name}).name + "::" + prefix;
    }
    prefix.insert(0, scope_name(*scope, declaration) + "::");
    // A nested type can be defined outside the type that declares it.
    if (const auto declared = follow(*scope, dw::DW_AT_specification); declared && depth < kLongestChain) {
      return scopes_around(*declared, depth + 1) + prefix;
    }
  }
  return prefix;
}

// As the demangler has it, so that a function has one name whether or not it was inlined.
std::string DwarfEntries::scope_name(const DwarfEntry& scope, const DwarfEntry& declaration) const {
  const std::string_view name = text(follow(scope, dw::DW_AT_specification).value_or(scope).die(), dw::DW_AT_name);
  if (!name.empty() && !name.starts_with("<lambda")) return std::string(name);
  if (scope.entry.getTag() == dw::DW_TAG_namespace) return "(anonymous namespace)";
  return text(declaration.die(), dw::DW_AT_name).starts_with("operator()") ? "{lambda}" : "'unnamed'";
}

}  // namespace dwell
