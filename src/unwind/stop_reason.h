#pragma once

#include <cstdint>

namespace dwell {

// Why the walk up a stack ended. Profiles store these numbers: add to the end only.
enum class StopReason : uint8_t {
  kRoot,             // The stack is whole.
  kUnknownCode,      // An address lies in no loaded file.
  kNoUnwindInfo,     // The code has no unwind table entry.
  kBadUnwindInfo,    // The entry is damaged, or leads nowhere.
  kUnreadableStack,  // The entry points at memory that is not there.
  kMissingRegister,  // The entry needs a register that the sampler could not read.
  kTooDeep,          // The stack has more frames than the limit.
  kCutByOtherTool,   // The file that it came from says that it is incomplete.
};

inline constexpr int kStopReasonCount = static_cast<int>(StopReason::kCutByOtherTool) + 1;

// Completes the phrase "the stack ends ...".
constexpr const char* describe(StopReason reason) {
  switch (reason) {
    case StopReason::kRoot:
      return "at its root";
    case StopReason::kUnknownCode:
      return "in code that belongs to no file";
    case StopReason::kNoUnwindInfo:
      return "in code without unwind tables";
    case StopReason::kBadUnwindInfo:
      return "at a wrong unwind table entry";
    case StopReason::kUnreadableStack:
      return "at unreadable memory";
    case StopReason::kMissingRegister:
      return "for want of a register";
    case StopReason::kTooDeep:
      return "at the depth limit";
    case StopReason::kCutByOtherTool:
      break;
  }
  return "where the tool that recorded it stopped";
}

}  // namespace dwell
