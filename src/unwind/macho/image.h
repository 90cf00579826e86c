#pragma once

#include <array>
#include <optional>

#include "unwind/memory.h"
#include "unwind/registers.h"

namespace dwell::unwind {

// macOS signs return addresses in the bits above its 47.
inline constexpr Architecture kAppleArm64 = {Cpu::kArm64, arm64::kSp, arm64::kFp, arm64::kLr, (uint64_t{1} << 47) - 1};

struct AddressRange {
  uint64_t address = 0;
  uint64_t size = 0;

  bool contains(uint64_t inner) const { return inner - address < size; }
  uint64_t end() const { return address + size; }
};

// Where the parts of a loaded 64-bit Mach-O file lie in memory, which is the only place to find those of the system's
// shared cache. A part that it lacks is empty.
struct MachImage {
  static constexpr uint64_t kHeaderSize = 32;

  // The size of the header with its load commands, or 0 if these bytes begin no such file.
  static uint64_t size_of_commands(const Bytes& header);
  static std::optional<MachImage> parse(const Bytes& commands);

  Cpu cpu = Cpu::kArm64;
  bool is_program = false;
  bool is_in_shared_cache = false;
  bool is_go = false;
  std::array<uint8_t, 16> uuid = {};
  uint64_t slide = 0;         // From its linked addresses.
  uint64_t loader_start = 0;  // In dyld, where the kernel starts a process.

  AddressRange text;  // The segment: it begins with the header, and holds the next four.
  AddressRange unwind_info;
  AddressRange eh_frame;
  AddressRange stubs;
  AddressRange stub_helper;
  AddressRange function_starts;
  AddressRange symbols;
  AddressRange symbol_names;
};

}  // namespace dwell::unwind
