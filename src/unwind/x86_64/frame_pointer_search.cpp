#include "unwind/x86_64/frame_pointer_search.h"

#include "unwind/eh_frame.h"
#include "unwind/x86_64/return_scan.h"
#include "unwind/x86_64/rows.h"

namespace dwell::unwind::x86_64 {
namespace {

enum class Call { kNone, kToFunction, kElsewhere };

Call call_before(const Target& target, uint64_t return_address, uint64_t function) {
  uint64_t preceding = 0;
  if (target.code.find(return_address - 1) == nullptr || !target.memory.read(return_address - 8, preceding)) {
    return Call::kNone;
  }
  const bool is_direct = (preceding >> 24 & 0xff) == 0xe8;
  if (is_direct && return_address + static_cast<int32_t>(preceding >> 32) == function) return Call::kToFunction;
  return ends_with_call(preceding) ? Call::kElsewhere : Call::kNone;
}

}  // namespace

std::optional<uint64_t> search_frame_pointer(const Target& target, const Frame& frame) {
  const Code* code = target.code.find(frame.site().address);
  Fde fde;
  if (code == nullptr || !find_fde(*code, frame.site().address, fde)) return std::nullopt;
  const std::optional<int64_t> depth = scan_prologue(code->text, fde.start);
  if (!depth) return std::nullopt;

  // The prologue gives the least distance. alloca and pushed arguments add to it, and what they cover may hold stale
  // return addresses, so further up only a call of this very function counts.
  constexpr uint64_t kFarthest = 1 << 16;
  const uint64_t nearest = frame.sp + *depth;
  for (uint64_t fp = nearest; fp - nearest < kFarthest; fp += 8) {
    uint64_t return_address = 0;
    if (!target.memory.read(fp + 8, return_address)) break;
    const Call call = call_before(target, return_address, fde.start);
    if (call == Call::kToFunction || (call == Call::kElsewhere && fp == nearest)) return fp;
  }
  return std::nullopt;
}

}  // namespace dwell::unwind::x86_64
