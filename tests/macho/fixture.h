#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace dwell::test {

// A Mach-O program built from files in tests/programs/macho. It starts as a thread does, and calls `run`.
struct MachFixture {
  MachFixture(const std::string& cpu, const std::string& sources, const std::string& flags);

  // As EmulatedProgram loads it.
  uint64_t address_of(const std::string& symbol) const;
  std::string describe(uint64_t address) const;

  std::string file;
  std::map<uint64_t, std::string> symbols;
};

bool can_build_mach_fixtures();

}  // namespace dwell::test
