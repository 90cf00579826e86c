#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>

namespace dwell {

// From DWARF 5, the header of a line program says in what forms its folders and files are. LLVM jumps to an arbitrary
// address on a form that it does not know, so give it only a program for which this is true.
bool has_known_forms(const llvm::DWARFDataExtractor& lines, uint64_t offset);

}  // namespace dwell
