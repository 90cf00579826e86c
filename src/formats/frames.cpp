#include "formats/frames.h"

#include <algorithm>

#include "base/error.h"
#include "formats/limits.h"

namespace dwell {

void check_depth(size_t depth) {
  if (depth > kMaxStackDepth) fail("a stack has over {} frames, which is the limit", kMaxStackDepth);
}

StackId WholeStacks::add_root_first(std::span<const LocationId> frames) {
  check_depth(frames.size());
  const size_t shared = std::ranges::mismatch(frames, last_frames_).in1 - frames.begin();
  last_frames_.assign(frames.begin(), frames.end());
  last_nodes_.resize(shared);
  StackId stack = shared > 0 ? last_nodes_.back() : kNone;
  for (const LocationId frame : frames.subspan(shared)) {
    stack = profile_.add_frame(stack, frame);
    last_nodes_.push_back(stack);
  }
  return stack;
}

StackId WholeStacks::add_leaf_first(std::span<LocationId> frames) {
  std::ranges::reverse(frames);
  return add_root_first(frames);
}

LocationId add_function_location(Profile& profile, Function function, uint32_t line, uint64_t address, bool inlined) {
  if (function.name.empty()) function.name = kUnknownFrame;
  Location location = {
      .file = function.file, .line = line, .module = function.module, .address = address, .inlined = inlined};
  location.function = profile.add_function(std::move(function));
  return profile.add_location(location);
}

void list_frames(const Profile& profile, StackId stack, std::vector<LocationId>& frames) {
  frames.clear();
  for (; stack != kNone; stack = profile.stacks()[stack].parent) frames.push_back(profile.stacks()[stack].location);
  std::ranges::reverse(frames);
}

}  // namespace dwell
