#include "fuzz/targets/targets.h"

#include <array>

#include "base/error.h"
#include "fuzz/targets/parts.h"

namespace dwell::fuzz {
namespace {

// Keeps the fuzzer from wandering off into the easier formats.
template <auto... Matches>
void try_only(const Trial& trial) {
  if (!(Matches(trial.bytes) || ...)) fail("it is in another format");
  try_profile(trial);
}

constexpr std::array kTargets = {
    Target{"native", try_native},
    Target{"pprof", try_only<is_pprof>},
    Target{"folded", try_profile},
    Target{"perf", try_only<is_perf_script>},
    Target{"callgrind", try_only<is_callgrind>},
    Target{"json", try_only<is_json>},
    Target{"apple", try_only<is_sample, is_instruments, is_xctrace>},
    Target{"addresses", try_only<is_gperftools_cpu, is_gperftools_heap, is_gmon>},
    Target{"marshal", try_marshal},
    Target{"bytecode", try_binary, true},
    Target{"elf", try_binary, true},
    Target{"macho", try_binary, true},
    Target{"dwarf", try_naming, true},
    Target{"frametables", try_naming, true},
    Target{"names", try_names},
    Target{"cfi", try_cfi, true},
    Target{"compact_unwind", try_compact_unwind, true},
    Target{"instructions", try_instructions},
    Target{"bytecode_stack", try_bytecode_stack, true},
    Target{"ring", try_ring},
};

}  // namespace

std::span<const Target> all_targets() { return kTargets; }

const test::Sandbox& scratch_folder() {
  static const test::Sandbox folder;
  return folder;
}

std::string saved(std::string_view bytes) {
  // To replace a file that is there makes some file systems wait for the disk.
  unlink(scratch_folder().path("input").c_str());
  scratch_folder().write("input", bytes);
  return scratch_folder().path("input");
}

}  // namespace dwell::fuzz
