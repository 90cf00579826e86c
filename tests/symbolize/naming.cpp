#include "symbolize/naming.h"

#include <fmt/core.h>

#include <sstream>

#include "base/text.h"
#include "support/ocaml.h"

namespace dwell::test {

const char* const kInlinedSource = R"(volatile int sink;
__attribute__((noinline)) void probe(void) { sink++; }
static inline __attribute__((always_inline)) void inner(void) {
  probe();
  sink++;
}
static inline __attribute__((always_inline)) void middle(void) {
  inner();
  sink++;
}
__attribute__((noinline)) void outer(void) {
  middle();
  sink++;
}
int main(void) { outer(); return sink; }
)";
const char* const kInlinedPlace = "outer a.c:12;middle a.c:8;inner a.c:4";

Naming::Naming(const Module& module, const std::vector<uint64_t>& addresses, const SymbolizeOptions& options) {
  const ModuleId id = profile.add_module(module);
  std::vector<LocationId> locations;
  locations.reserve(addresses.size());
  for (const uint64_t address : addresses)
    locations.push_back(profile.add_location({.module = id, .address = address}));
  const std::vector<Replacement> replacements = name_addresses(profile, options);
  for (const LocationId original : locations) {
    std::string& name = names.emplace_back();
    std::string& place = places.emplace_back();
    for (const LocationId frame : replacements.at(original - 1).frames) {
      const Location& location = profile.locations()[frame];
      const std::string step = (location.inlined ? ";" : "") + profile.functions()[location.function].name;
      name += step;
      place += step;
      if (location.line != 0) place += fmt::format(" {}:{}", base_name(profile.files()[location.file]), location.line);
    }
  }
}

std::vector<uint64_t> addresses_from(const Sandbox& box, const std::string& script) {
  std::istringstream text(box.check(script));
  std::vector<uint64_t> addresses;
  for (uint64_t address = 0; text >> std::hex >> address;) addresses.push_back(address);
  return addresses;
}

std::vector<uint64_t> symbol_addresses(const Sandbox& box, const std::string& file, const std::string& pattern) {
  return addresses_from(
      box, fmt::format("llvm-nm-19 -n {} | awk '$2 ~ /[TtWw]/ && $3 ~ /^_?({})$/ {{ print $1 }}'", file, pattern));
}

std::vector<uint64_t> call_sites(const Sandbox& box, const std::string& file, const std::string& callee) {
  std::vector<uint64_t> sites = addresses_from(box, fmt::format(R"(llvm-objdump-19 -d --no-show-raw-insn {} |
      awk 'called && /^ *[0-9a-f]+:/ {{ sub(":", "", $1); print $1 }} {{ called = $2 ~ /^(callq|bl)$/ && $4 ~ /^<_?({})>$/ }}')",
                                                                file, callee));
  for (uint64_t& site : sites) --site;
  return sites;
}

std::optional<std::string> ocaml_in(const Sandbox& box, const std::string& version) {
  std::optional<std::string> setup = ocaml_setup(version);
  if (!setup || version != "4.06") return setup;
  // It asks for tools by an old name, and for a function that glibc has dropped.
  box.write("tools/compat.c",
            "#include <stdlib.h>\nchar *__secure_getenv(const char *name) { return getenv(name); }\n");
  box.write("tools/x86_64-conda_cos6-linux-gnu-cc",
            fmt::format("#!/bin/sh\nexec gcc -no-pie \"$@\" {}\n", box.path("tools/compat.o")));
  box.check("cd tools && gcc -c compat.c && chmod +x *-cc && ln -s $(which as) x86_64-conda_cos6-linux-gnu-as");
  return *setup + fmt::format("PATH={}:$PATH\n", box.path("tools"));
}

}  // namespace dwell::test
