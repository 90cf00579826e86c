// libFuzzer's entry points. Beside libFuzzer's own options, which have one dash, the program takes:
//   --seeds=FOLDER  make a folder of seeds for each target, and exit
//   --target=NAME   what to fuzz
//   --thorough      put every input to every use, as the replay of findings does

#include <algorithm>
#include <cstdio>
#include <optional>
#include <random>

#include "base/error.h"
#include "fuzz/targets/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

const dwell::fuzz::Target* chosen_target = nullptr;
bool always_thorough = false;

std::optional<std::string> option(std::span<char*> arguments, std::string_view name) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(name)) return std::string(argument.substr(name.size()));
  }
  return std::nullopt;
}

}  // namespace

// guarded() would turn a crash into a refusal, and so hide it; and it leaks by design. The last check is slow, and the
// replay has it.
extern "C" const char* __asan_default_options() {
  return "handle_segv=2:handle_abort=2:handle_sigill=2:detect_leaks=0:detect_stack_use_after_return=0";
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  const std::span<char*> arguments(*words, *count);
  if (const auto folder = option(arguments, "--seeds=")) {
    dwell::fuzz::make_seeds(*folder);
    std::exit(0);
  }
  always_thorough = option(arguments, "--thorough").has_value();
  std::string names;
  for (const dwell::fuzz::Target& target : dwell::fuzz::all_targets()) {
    if (option(arguments, "--target=") == target.name) chosen_target = &target;
    names.append(" ").append(target.name);
  }
  if (chosen_target != nullptr) return 0;
  std::fprintf(stderr, "The targets are:%s\n", names.c_str());
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    chosen_target->run({bytes, always_thorough || std::hash<std::string_view>()(bytes) % 16 == 0});
  } catch (const dwell::Error&) {
    return 0;
  }
  return 0;
}

// Where offsets matter, it changes a few bytes in place, and not in the padding.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  if (!chosen_target->has_offsets || size == 0) return LLVMFuzzerMutate(data, size, most);
  std::minstd_rand random(seed);
  std::span<uint8_t> part;
  for (int tries = 0; tries < 100 && std::ranges::count(part, 0) == std::ssize(part); ++tries) {
    const size_t start = random() % size;
    part = {data + start, std::min<size_t>(size - start, 4 << random() % 4)};
  }
  LLVMFuzzerMutate(part.data(), part.size(), part.size());
  return size;
}
