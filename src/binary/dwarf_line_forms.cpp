#include "binary/dwarf_line_forms.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>

#include <array>
#include <vector>

namespace dwell {
namespace {

bool is_form_for_files(uint64_t form) {
  using namespace llvm::dwarf;
  constexpr std::array kForms = {DW_FORM_string, DW_FORM_line_strp,   DW_FORM_strp,  DW_FORM_strp_sup, DW_FORM_strx,
                                 DW_FORM_strx1,  DW_FORM_strx2,       DW_FORM_strx3, DW_FORM_strx4,    DW_FORM_udata,
                                 DW_FORM_data1,  DW_FORM_data2,       DW_FORM_data4, DW_FORM_data8,    DW_FORM_data16,
                                 DW_FORM_block,  DW_FORM_GNU_strp_alt};
  return llvm::is_contained(kForms, form);
}

// Of the columns of one table.
std::vector<uint64_t> read_forms(const llvm::DWARFDataExtractor& lines, uint64_t& offset) {
  std::vector<uint64_t> forms(lines.getU8(&offset));
  for (uint64_t& form : forms) {
    lines.getULEB128(&offset);  // What the column holds.
    form = lines.getULEB128(&offset);
  }
  return forms;
}

}  // namespace

bool has_known_forms(const llvm::DWARFDataExtractor& lines, uint64_t offset) {
  const llvm::dwarf::DwarfFormat format = lines.getInitialLength(&offset).second;
  const uint16_t version = lines.getU16(&offset);
  if (version < 5) return true;
  // Past two sizes, the header's length and five settings, to the number of standard opcodes and their lengths.
  offset += 2 + llvm::dwarf::getDwarfOffsetByteSize(format) + 5;
  const uint8_t opcodes = lines.getU8(&offset);
  if (opcodes == 0) return false;
  offset += opcodes - 1;

  const std::vector<uint64_t> folder_forms = read_forms(lines, offset);
  if (folder_forms.empty() || !llvm::all_of(folder_forms, is_form_for_files)) return false;
  for (uint64_t folders = lines.getULEB128(&offset); folders != 0; --folders) {
    for (const uint64_t form : folder_forms) {
      llvm::DWARFFormValue value(static_cast<llvm::dwarf::Form>(form));
      if (!value.extractValue(lines, &offset, {version, 8, format})) return false;
    }
  }
  return llvm::all_of(read_forms(lines, offset), is_form_for_files);
}

}  // namespace dwell
