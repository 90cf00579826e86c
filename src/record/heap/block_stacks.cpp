#include "record/heap/block_stacks.h"

#include <algorithm>

#include "unwind/unwinder.h"

namespace dwell {
namespace {

// How many frames of the runtime's may lie between OCaml code and the agent.
constexpr size_t kMostRuntimeFrames = 24;

}  // namespace

void BlockStacks::expect_ocaml_block(const wire::OCamlFramesRecord& record, std::span<const uint64_t> frames) {
  ThreadWalk& walk = walks_[record.thread];
  frames = frames.first(std::min<size_t>(frames.size(), wire::OCamlFramesRecord::kMostFrames));
  walk.ocaml_frames.assign(frames.rbegin(), frames.rend());
  walk.ends_with_debug_info = record.starts_with_debug_info != 0 && !frames.empty();
}

void BlockStacks::settle(AgentFeed& feed) {
  std::erase_if(walks_, [&](const auto& item) { return feed.process_of(item.first) == 0; });
}

CodeRole BlockStacks::role_at(const ThreadWalk& walk, uint64_t address, AgentFeed& feed) {
  return roles_.role_of(*feed.locate(walk.thread, address));
}

size_t BlockStacks::without_allocator(const ThreadWalk& walk, AgentFeed& feed) {
  size_t depth = walk.frames.size();
  for (ModuleId agent = kNone; depth > 0; --depth) {
    const Location location = *feed.locate(walk.thread, walk.frames[depth - 1]);
    if (agent == kNone) agent = location.module;
    if (location.module != agent && roles_.role_of(location) != CodeRole::kAllocator) break;
  }
  return depth;
}

bool BlockStacks::is_for_ocaml_heap(const ThreadWalk& walk, size_t depth, AgentFeed& feed) {
  for (size_t index = depth; index-- > depth - std::min(depth, kMostRuntimeFrames);) {
    const CodeRole role = role_at(walk, walk.frames[index], feed);
    if (role == CodeRole::kOCaml || role == CodeRole::kOCamlHeapStore) return role == CodeRole::kOCamlHeapStore;
  }
  return false;
}

std::optional<Sample> BlockStacks::submit(ThreadWalk& walk, wire::StackHeader header, const JoinedStack& stack,
                                          AgentFeed& feed) {
  if (!stack.reaches_root && header.stop == static_cast<uint8_t>(StopReason::kRoot)) {
    header.stop = static_cast<uint8_t>(StopReason::kTooDeep);
  }
  const bool is_whole = header.stop == static_cast<uint8_t>(StopReason::kRoot);
  header.unchanged = is_whole ? std::min(walk.known_to_feed, stack.kept) : 0;
  std::vector<uint64_t> addresses(walk.frames.begin() + header.unchanged, walk.frames.begin() + stack.kept);
  addresses.insert(addresses.end(), stack.tail.begin(), stack.tail.end());
  walk.known_to_feed = is_whole ? stack.kept : 0;
  return feed.read_stack(header, addresses);
}

std::optional<Sample> BlockStacks::read_ocaml(ThreadWalk& walk, const wire::StackHeader& header, AgentFeed& feed) {
  const auto is_ocaml = [&](uint64_t address) { return role_at(walk, address, feed) == CodeRole::kOCaml; };
  const std::span<const uint64_t> now = walk.frames;
  std::vector<uint64_t>& then = walk.ocaml_frames;
  const std::span<const uint64_t> near_leaf = now.last(std::min(now.size(), kMostRuntimeFrames));
  const auto site = std::find_if(near_leaf.rbegin(), near_leaf.rend(), is_ocaml);
  const bool has_site = site != near_leaf.rend();

  // Only a block that is reported as it is allocated has its debug information, which lies in the same file.
  const uint64_t debug_info = walk.ends_with_debug_info ? then.back() : 0;
  const bool is_cut = then.size() == wire::OCamlFramesRecord::kMostFrames;
  if (debug_info != 0 && has_site) then.back() = *site;
  if (debug_info != 0 && !has_site) then.pop_back();

  JoinedStack stack = {0, then, false};
  if (header.stop == static_cast<uint8_t>(StopReason::kRoot)) {
    const bool is_on_time = has_site && !then.empty() && then.back() == *site;
    stack = is_on_time ? JoinedStack{now.size() - (site - near_leaf.rbegin())}
                       : join_ocaml_frames(now.first(without_allocator(walk, feed)), then, is_cut, is_ocaml);
  }
  std::optional<Sample> sample = submit(walk, header, stack, feed);
  if (sample && debug_info != 0 && has_site) {
    Location place = profile_.location_of(sample->stack);
    place.address += debug_info - *site;
    sample->stack = profile_.add_frame(profile_.stacks()[sample->stack].parent, profile_.add_location(place));
  }
  return sample;
}

std::optional<Sample> BlockStacks::read(const wire::AllocationRecord& record, std::span<const uint64_t> fresh,
                                        AgentFeed& feed) {
  const wire::StackHeader& header = record.stack;
  ThreadWalk& walk = walks_[header.thread];
  if (feed.process_of(header.thread) == 0 || header.unchanged > walk.frames.size() ||
      header.unchanged + fresh.size() > unwind::kMostFrames) {
    ++profile_.recording.dropped_samples;
    return std::nullopt;
  }
  walk.thread = header.thread;
  // After a long return, the agent sends again frames that have not changed. In a short stack it has another reason:
  // the library at those addresses may have been replaced.
  constexpr size_t kLongReturn = 512;
  const std::span<const uint64_t> old = std::span(walk.frames).subspan(header.unchanged);
  size_t same = header.unchanged;
  if (fresh.size() > kLongReturn) same += std::ranges::mismatch(old, fresh).in1 - old.begin();
  walk.known_to_feed = std::min(walk.known_to_feed, same);
  walk.frames.resize(header.unchanged);
  walk.frames.insert(walk.frames.end(), fresh.begin(), fresh.end());

  if (record.heap != wire::Heap::kMalloc) {
    std::optional<Sample> sample = read_ocaml(walk, header, feed);
    walk.ocaml_frames.clear();
    walk.ends_with_debug_info = false;
    return sample;
  }
  const size_t depth = without_allocator(walk, feed);
  if (record.ocaml == wire::OCamlHeap::kSampled && is_for_ocaml_heap(walk, depth, feed)) return std::nullopt;
  return submit(walk, header, {depth}, feed);
}

}  // namespace dwell
