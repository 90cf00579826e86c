#include <algorithm>

#include "base/error.h"
#include "binary/bytecode.h"
#include "binary/ocaml_objects.h"
#include "formats/converter.h"
#include "formats/native/chunk.h"
#include "fuzz/targets/parts.h"
#include "profile/rewrite.h"
#include "profile/validate.h"

namespace dwell::fuzz {
namespace {

// What read_profile() promises.
void check_promises(const Profile& profile) {
  try {
    validate(profile);
  } catch (const Error& error) {
    throw std::logic_error(fmt::format("a profile was read, but {}", error.what()));
  }
  const std::vector<bool> used = used_stacks(profile);
  for (StackId node = 1; node < used.size(); ++node) {
    if (used[node] && profile.function_of(node) == kNone) throw std::logic_error("a frame has no function");
  }
}

}  // namespace

void try_profile(const Trial& trial) {
  if (trial.bytes.starts_with(kPerfDataMagic)) fail("perf would read it");
  const std::string path = saved(trial.bytes);
  const Profile profile = read_profile(path, {.binary = is_gmon(trial.bytes) ? path + ".absent" : ""});
  check_promises(profile);
  if (trial.is_thorough) use_profile(profile);
}

void try_native(const Trial& trial) {
  if (is_native(trial.bytes)) return try_profile(trial);
  try_profile({native::file_header() + native::pack_chunk(trial.bytes), trial.is_thorough});
}

// ocamlprof's counts, the debug events of bytecode after a letter, or a .cmo or .cma file.
void try_marshal(const Trial& trial) {
  if (is_ocamlprof(trial.bytes)) return try_profile(trial);
  if (trial.bytes.starts_with('E')) {
    read_events(0, trial.bytes.substr(1));
  } else {
    read_bytecode_units(trial.bytes, trial.bytes.starts_with("Caml1999A"));
  }
}

}  // namespace dwell::fuzz
