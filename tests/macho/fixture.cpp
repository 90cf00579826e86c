#include "macho/fixture.h"

#include <sstream>

#include "base/error.h"
#include "macho/emulated_program.h"
#include "support/sandbox.h"

namespace dwell::test {

MachFixture::MachFixture(const std::string& cpu, const std::string& sources, const std::string& flags) {
  const Sandbox sandbox;
  sandbox.copy_program("macho");
  std::istringstream table(sandbox.check(fmt::format(
      "cd macho && clang-19 -target {0}-apple-macos13 -fno-stack-protector -fno-stack-check -fuse-ld=lld -nostdlib "
      "-Wl,-e,_thread_start,-no_fixup_chains start_{0}.s {1} system.tbd {2} -o ../program && llvm-nm-19 -U ../program",
      cpu, sources, flags)));
  file = sandbox.read("program");
  constexpr uint64_t kLinkedAddress = uint64_t{1} << 32;
  uint64_t address = 0;
  for (std::string kind, name; table >> std::hex >> address >> kind >> name;) {
    symbols[address - kLinkedAddress + EmulatedProgram::kLoadAddress] = name.substr(1);
  }
}

uint64_t MachFixture::address_of(const std::string& symbol) const {
  for (const auto& [address, name] : symbols) {
    if (name == symbol) return address;
  }
  fail("the fixture has no {}", symbol);
}

std::string MachFixture::describe(uint64_t address) const {
  const auto after = symbols.upper_bound(address);
  if (after == symbols.begin()) return fmt::format("{:#x}", address);
  return fmt::format("{}+{:#x}", std::prev(after)->second, address - std::prev(after)->first);
}

bool can_build_mach_fixtures() { return Sandbox().run("command -v clang-19 && command -v llvm-nm-19").status == 0; }

}  // namespace dwell::test
