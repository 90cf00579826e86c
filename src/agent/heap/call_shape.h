#pragma once

#include "agent/heap/blocks.h"

namespace dwell::agent {

// What an allocator's function does with its first three arguments, which are all in integer registers.
enum class CallShape : uint8_t {
  kOfSize,
  kOfCountAndSize,
  kOfAlignmentAndSize,
  kLikePosixMemalign,
  kResizes,
  kResizesOrFrees,
  kFrees,
};

// Makes `call`, which is to such a function, and returns what that does.
template <CallShape kShape, typename Call>
void* watch_call(ByteSampler& sampler, uint64_t first, uint64_t second, uint64_t third, const Call& call) {
  switch (kShape) {
    case CallShape::kOfSize:
      return allocating(sampler, first, call);
    case CallShape::kOfCountAndSize:
      return allocating(sampler, first * second, call);
    case CallShape::kOfAlignmentAndSize:
      return allocating(sampler, second, call);
    case CallShape::kLikePosixMemalign: {
      const auto call_for_error = [&] { return static_cast<int>(reinterpret_cast<intptr_t>(call())); };
      const intptr_t error = allocating_into(sampler, reinterpret_cast<void**>(first), third, call_for_error);
      return reinterpret_cast<void*>(error);
    }
    case CallShape::kResizes:
      return reallocating(sampler, reinterpret_cast<void*>(first), second, call);
    case CallShape::kResizesOrFrees:
      freeing(reinterpret_cast<void*>(first));
      return allocating(sampler, second, call);
    case CallShape::kFrees:
      break;
  }
  freeing(reinterpret_cast<void*>(first));
  return call();
}

}  // namespace dwell::agent
