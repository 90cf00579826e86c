#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "binary/archive.h"
#include "binary/guard.h"
#include "fuzz/targets/parts.h"
#include "record/calls/plan.h"
#include "report/terminal.h"
#include "symbolize/bytecode_names.h"
#include "symbolize/demangle.h"
#include "symbolize/inspect/inspection.h"
#include "symbolize/jit_map.h"
#include "symbolize/namesakes.h"
#include "symbolize/native_names.h"

namespace dwell::fuzz {
namespace {

constexpr uint64_t kAddressesInRange = 48;

void add_addresses(AddressRange range, std::vector<uint64_t>& addresses) {
  for (uint64_t step = 0; step < kAddressesInRange; ++step) {
    addresses.push_back(range.start + (range.end - range.start) * step / kAddressesInRange);
  }
  std::ranges::sort(addresses);
  addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
}

void name_everywhere(const SharedBytes& file, NamedCode& code) {
  const std::string path = scratch_folder().path("absent");
  std::vector<uint64_t> addresses;
  if (const std::optional<Bytecode> program = Bytecode::find(file)) {
    add_addresses({0, program->layout().size + 8}, addresses);
    code.chains.resize(addresses.size());
    return name_bytecode(*program, path, addresses, code);
  }
  const std::unique_ptr<Binary> binary = open_binary(file);
  for (const Section& section : binary->sections()) {
    if (section.is_code && addresses.size() < 4 * kAddressesInRange) add_addresses(section.range, addresses);
  }
  code.chains.resize(addresses.size());
  name_native_code(*binary, path, "label", addresses, code);
}

}  // namespace

// From memory, where ASan sees a read past the end, as it does not in a mapped file.
void try_naming(const Trial& trial) {
  NamedCode code;
  guarded([&] { name_everywhere({trial.bytes}, code); });
  tell_namesakes_apart(code.definitions);
  if (code.definitions.empty()) fail("it has no functions");
}

void try_binary(const Trial& trial) {
  const std::string path = saved(trial.bytes);
  const Inspection file = inspect_file(path);
  Output out;
  print_inspection(file, out);
  write_inspection_json(file, out);
  if (looks_like_archive(trial.bytes) || file.kind == "object") return;
  try_naming(trial);
  if (file.format == "elf" && file.architectures[0] == "x86-64") calls::plan_counting({.path = path}, nullptr, 1);
}

void try_names(const Trial& trial) {
  const std::string_view symbol = trial.bytes.substr(trial.bytes.rfind(' ') + 1);
  shorten_name(printable(demangle(symbol).name), 30);

  std::vector<uint64_t> addresses;
  add_addresses({0, 0x100}, addresses);
  NamedCode code;
  code.chains.resize(addresses.size());
  name_from_jit_map(trial.bytes, addresses, code);
  tell_namesakes_apart(code.definitions);
  if (code.definitions.empty()) fail("it has no functions");
}

}  // namespace dwell::fuzz
