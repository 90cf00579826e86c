#include <filesystem>

#include "analysis/estimated_stacks.h"
#include "base/text.h"
#include "formats/native/chunk.h"
#include "formats/write.h"
#include "fuzz/targets/parts.h"
#include "support/paths.h"
#include "support/profile_builder.h"

namespace dwell::fuzz {
namespace {

namespace fs = std::filesystem;

std::string messages_in(const std::string& native_file) {
  Input input(open_for_reading(native_file));
  native::ChunkReader chunks(input);
  std::string all;
  for (std::string message; chunks.next(message);) all += message;
  return all;
}

std::string exported(const Profile& profile, std::string_view format) {
  Output out;
  write_profile(profile, format, out);
  // Without its gzip, for pprof.
  Input input(open_for_reading(saved(out.text())));
  return std::string(input.rest());
}

void add_exports(const test::Sandbox& seeds, Profile profile, const std::string& name) {
  profile.samples.resize(std::min<size_t>(profile.samples.size(), 8));
  profile.weight_table.resize(profile.samples.size() * profile.metrics.size());
  seeds.write("callgrind/" + name, exported(profile, "callgrind"));
  estimate_stacks(profile);
  seeds.write("pprof/" + name, exported(profile, "pprof"));
  seeds.write("folded/" + name, exported(profile, "folded"));
  seeds.write("json/speedscope-" + name, exported(profile, "speedscope"));
  seeds.write("json/firefox-" + name, exported(profile, "firefox"));
}

// A fuzzer seldom makes a varint longer, and sums overflow only near the limits.
Profile profile_near_limits(bool has_stacks) {
  constexpr int64_t kLarge = INT64_MAX - 4096;
  Profile profile;
  profile.recording = {"", "wall", "", {"a"}, kLarge, kLarge, kLarge, UINT32_MAX, UINT64_MAX, false, has_stacks};
  profile.metrics = {{"wall", Unit::kNanoseconds}};
  profile.processes.push_back({kLarge, "a"});
  profile.threads.push_back({1, kLarge, "a"});
  for (const RegionId parent : {0, 1, 1}) {
    profile.regions.push_back({parent, fmt::format("r{}", profile.regions.size()), UINT64_MAX, kLarge, kLarge, 1, 1});
  }
  for (const char* frames : {"main;A.f@a.ml:2147483647;caml_call_gc", "main;f;f;g"}) {
    const StackId stack = test::add_stack(profile, frames);
    profile.add_sample({stack, 1, kLarge / stack, kLarge / 2, 2, StopReason::kRoot, stack % 2 == 0}, kLarge / 4);
    const LocationId caller = profile.stacks()[profile.stacks()[stack].parent].location;
    profile.edges.push_back({caller, profile.function_of(stack), kLarge / 4, {kLarge / 4}});
  }
  return profile;
}

void add_profile_seeds(const test::Sandbox& seeds) {
  for (const fs::path& file : fs::directory_iterator(test::source_path("tests/formats/fixtures/version-1"))) {
    const std::string mode = file.stem();
    seeds.write("native/" + mode, messages_in(file));
    seeds.write("native/whole-" + mode, read_file(file));
    add_exports(seeds, read_profile(file), mode);
  }
  for (const bool has_stacks : {false, true}) {
    const std::string file = saved(exported(profile_near_limits(has_stacks), "dwell"));
    seeds.write(fmt::format("native/large-{}", has_stacks), messages_in(file));
  }
}

}  // namespace

void make_seeds(const std::string& folder) {
  const test::Sandbox seeds;
  add_profile_seeds(seeds);
  std::string memory(128, '\0');
  for (size_t word = 0; word < 60; ++word) memory[2 * word] = static_cast<char>(word % 3 == 0 ? 4 * word : 1);
  seeds.write("bytecode_stack/frames", memory);
  int number = 0;
  for (const std::string& seed : ring_seeds()) seeds.write(fmt::format("ring/{}", ++number), seed);
  seeds.check(fmt::format("{0}\nmkdir -p {1} && cp -R -- * {1}", shell_quoted(test::source_path("tests/fuzz/seeds.sh")),
                          shell_quoted(fs::absolute(folder).string())));
}

}  // namespace dwell::fuzz
