#pragma once

#include <cstdint>

#include "unwind/code.h"

namespace dwell::unwind {

// A frame description entry, with what it takes from its CIE.
struct Fde {
  uint64_t start = 0;
  uint64_t end = 0;
  Bytes initial_instructions;
  Bytes instructions;
  uint64_t code_alignment = 0;
  int64_t data_alignment = 0;
  uint8_t pointer_encoding = 0;
  bool signal_frame = false;
};

// Parses the entry at `address`. False for a CIE, or for damage.
bool parse_fde(const Bytes& eh_frame, uint64_t address, Fde& fde);

// The address of the entry after the one at `address`, or 0 at the end: for building Code::fde_index.
uint64_t next_entry(const Bytes& eh_frame, uint64_t address);

// Where the .eh_frame that this header indexes begins, or 0.
uint64_t eh_frame_address(const Bytes& eh_frame_hdr);

// When it fails, `fde` is the nearest entry before the address, if there is one.
bool find_fde(const Code& code, uint64_t address, Fde& fde);

}  // namespace dwell::unwind
