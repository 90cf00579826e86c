#pragma once

#include <vector>

#include "unwind/macho/mach_tables.h"

namespace dwell::unwind {

// MachTables with room of their own, for code that may allocate.
class MachCode {
 public:
  MachCode(const MachImage& image, const Bytes& text, const Bytes& function_starts, uint32_t identity)
      : room_(MachTables::words_for(image, text, function_starts)),
        tables_(image, text, function_starts, identity, room_.data()) {}

  const MachImage& image() const { return tables_.image(); }
  const Code& code() const { return tables_.code(); }
  Bytes part(const AddressRange& range) const { return tables_.part(range); }
  Bytes function_around(uint64_t address) const { return tables_.function_around(address); }

 private:
  std::vector<uint64_t> room_;
  MachTables tables_;
};

}  // namespace dwell::unwind
