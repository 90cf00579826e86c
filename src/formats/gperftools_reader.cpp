// gperftools' CPU and heap profiles. Both list stacks of addresses, innermost first, and then the memory map.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/byte_reader.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/frames.h"
#include "formats/memory_map.h"
#include "formats/readers.h"
#include "formats/sample_table.h"
#include "formats/scan.h"

namespace dwell {
namespace {

// Where gperftools stops walking a stack.
constexpr size_t kCpuProfilerDepth = 254;
constexpr size_t kHeapProfilerDepth = 32;

using AddressList = std::vector<uint64_t>;

// Gives each sample its stack. `returns_from` is the index of the first address that is a return address.
void add_address_stacks(Profile& profile, MemoryMap& map, const std::vector<AddressList>& stacks, size_t returns_from) {
  WholeStacks builder(profile);
  std::vector<LocationId> frames;
  for (size_t index = 0; index < stacks.size(); ++index) {
    frames.clear();
    for (const uint64_t address : stacks[index])
      frames.push_back(map.locate(address - (frames.size() >= returns_from ? 1 : 0)));
    if (profile.samples[index].stop != StopReason::kRoot)
      frames.push_back(profile.add_named_location(kIncompleteFrame));
    profile.samples[index].stack = builder.add_leaf_first(frames);
  }
}

// The size of the words in a header of 0, 3, 0, the period and 0; or 0 if there is none.
size_t cpu_profile_word_size(std::string_view head) {
  for (const size_t size : {8, 4}) {
    if (head.starts_with(std::string(size, '\0') + '\3' + std::string(2 * size - 1, '\0'))) return size;
  }
  return 0;
}

// Some versions leave the signal trampoline under every innermost frame, and some repeat that frame.
void remove_handler_frames(Profile& profile, MemoryMap& map, std::vector<AddressList>& stacks) {
  const auto second_of = [](const AddressList& stack) { return stack.size() > 1 ? stack[1] : 0; };
  const uint64_t second = stacks.empty() ? 0 : second_of(stacks.front());
  bool is_trampoline =
      second != 0 && second % 16 == 0 && std::ranges::count(stacks, second, second_of) == std::ssize(stacks);
  if (is_trampoline) {
    const Location location = profile.locations()[map.locate(second)];
    const std::string_view library = base_name(profile.modules()[location.module].path);
    is_trampoline = library.starts_with("libpthread") || library.starts_with("libc.") || library.starts_with("libc-") ||
                    library == "[vdso]";
  }
  for (AddressList& stack : stacks) {
    if (is_trampoline) stack.erase(stack.begin() + 1);
    if (stack.size() > 1 && stack[0] == stack[1]) stack.erase(stack.begin());
  }
}

// "12: 3400 [ 56: 7800] @": objects and bytes in use, then those ever allocated.
std::optional<std::array<int64_t, 4>> take_heap_counts(std::string_view& line) {
  std::array<int64_t, 4> counts = {};
  auto* count = counts.begin();
  for (const std::string_view separator : {":", "[", ":", "]"}) {
    const std::optional<int64_t> number = parse_decimal(trim(take_until(line, separator)), 1);
    if (!number) return std::nullopt;
    *count++ = *number;
  }
  return take_word(line) == "@" ? std::optional(counts) : std::nullopt;
}

// A block is sampled with a chance that grows with its size.
void undo_heap_sampling(int64_t& objects, int64_t& bytes, double interval) {
  if (interval <= 1 || objects == 0 || bytes == 0) return;
  const double chance = -std::expm1(-static_cast<double>(bytes) / objects / interval);
  objects = rounded_weight(objects / chance);
  bytes = rounded_weight(bytes / chance);
}

}  // namespace

bool is_gperftools_cpu(std::string_view head) { return cpu_profile_word_size(head) != 0; }

Profile read_gperftools_cpu(Input& input, const ReadOptions& /*options*/) {
  const std::string_view bytes = input.rest();
  const size_t word_size = cpu_profile_word_size(bytes);
  ByteReader reader(bytes);
  const auto word = [&]() -> uint64_t { return word_size == 8 ? reader.read<uint64_t>() : reader.read<uint32_t>(); };
  reader.seek(3 * word_size);
  const int64_t period = scaled_weight(word(), 1000);
  word();

  Profile profile;
  profile.metrics = {{"cpu", Unit::kNanoseconds}};
  std::vector<AddressList> stacks;
  while (true) {
    if (reader.remaining() < 2 * word_size) fail("it ends before its memory map; did the program exit normally?");
    const uint64_t count = word();
    const uint64_t depth = word();
    check_depth(depth);
    AddressList stack;
    while (stack.size() < depth) stack.push_back(word());
    if (count == 0 && stack == AddressList{0}) break;
    const StopReason stop = depth + 1 >= kCpuProfilerDepth ? StopReason::kCutByOtherTool : StopReason::kRoot;
    profile.add_sample({.count = count, .stop = stop}, scaled_weight(count, period));
    stacks.push_back(std::move(stack));
  }
  MemoryMap map(profile);
  for (std::string_view text = bytes.substr(reader.position()); !text.empty();) map.add_line(take_until(text, "\n"));
  remove_handler_frames(profile, map, stacks);
  add_address_stacks(profile, map, stacks, 1);
  return profile;
}

bool is_gperftools_heap(std::string_view head) { return head.starts_with("heap profile:"); }

Profile read_gperftools_heap(Input& input, const ReadOptions& /*options*/) {
  std::string_view line;
  input.next_line(line);
  take_until(line, "@");
  const std::string kind(trim(take_until(line, "/")));
  // The oldest sampled form, which Go still writes, states twice the interval.
  const double interval = parse_count(line).value_or(0) / (kind == "heap" ? 2.0 : 1.0);

  Profile profile;
  profile.metrics = {{"inuse_objects", Unit::kCount},
                     {"inuse_space", Unit::kBytes},
                     {"alloc_objects", Unit::kCount},
                     {"alloc_space", Unit::kBytes}};
  profile.metric = 1;
  std::vector<AddressList> stacks;
  MemoryMap map(profile);
  for (bool in_map = false; input.next_line(line);) {
    line = trim_start(line);
    if (line == "MAPPED_LIBRARIES:") in_map = true;
    if (line == "MAPPED_LIBRARIES:" || line.starts_with('#') || line.starts_with("build=")) continue;
    if (in_map) {
      if (!map.add_line(line)) fail("{} is not a line of a memory map", excerpt(line));
      continue;
    }
    auto counts = take_heap_counts(line);
    if (!counts) fail("a heap profile's lines start like \"1: 2 [3: 4] @\", and this one does not");
    AddressList& stack = stacks.emplace_back();
    while (!line.empty()) {
      const std::optional<uint64_t> address = parse_hex(take_word(line));
      if (!address) fail("only addresses may follow the \"@\"");
      stack.push_back(*address);
    }
    auto& [live_objects, live_bytes, objects, bytes] = *counts;
    Sample sample = {.count = static_cast<uint64_t>(interval > 1 ? std::max(live_objects, objects) : 0)};
    if (kind == "heapprofile" && stack.size() == kHeapProfilerDepth) sample.stop = StopReason::kCutByOtherTool;
    undo_heap_sampling(live_objects, live_bytes, interval);
    undo_heap_sampling(objects, bytes, interval);
    profile.add_sample(sample, *counts);
  }
  add_address_stacks(profile, map, stacks, 0);
  return profile;
}

}  // namespace dwell
