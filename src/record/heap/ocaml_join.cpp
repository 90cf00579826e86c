#include "record/heap/ocaml_join.h"

#include <algorithm>

namespace dwell {
namespace {

// How far a stack may have grown between an allocation and its callback.
constexpr size_t kMostNewFrames = 1024;

struct Overlap {
  size_t matched = 0;  // Frames of `then`.
  size_t kept = 0;     // Frames of `now`.
};

Overlap overlap_from(std::span<const uint64_t> now, size_t start, std::span<const uint64_t> then,
                     const std::function<bool(uint64_t)>& is_ocaml) {
  Overlap overlap = {0, start};
  for (size_t index = start; index < now.size() && overlap.matched < then.size(); ++index) {
    if (now[index] == then[overlap.matched]) {
      overlap = {overlap.matched + 1, index + 1};
    } else if (is_ocaml(now[index])) {
      // Both were called from the same place, and so through the same C frames.
      return {overlap.matched, index};
    }
  }
  return overlap;
}

// In a recursion many frames match, and those nearer the leaf match fewer, until all do.
Overlap best_overlap(std::span<const uint64_t> now, std::span<const uint64_t> then,
                     const std::function<bool(uint64_t)>& is_ocaml) {
  Overlap best;
  for (size_t start = now.size(); start-- > now.size() - std::min(now.size(), kMostNewFrames);) {
    if (now[start] != then[0]) continue;
    const Overlap overlap = overlap_from(now, start, then, is_ocaml);
    if (overlap.matched <= best.matched) break;
    best = overlap;
  }
  return best;
}

JoinedStack joined(Overlap overlap, std::span<const uint64_t> then) {
  return {overlap.kept, {then.begin() + overlap.matched, then.end()}};
}

}  // namespace

JoinedStack join_ocaml_frames(std::span<const uint64_t> now, std::span<const uint64_t> then, bool is_cut,
                              const std::function<bool(uint64_t)>& is_ocaml) {
  if (!is_cut) {
    const size_t outermost = std::ranges::find_if(now, is_ocaml) - now.begin();
    return joined(overlap_from(now, outermost, then, is_ocaml), then);
  }
  // The bytecode runtime lists some addresses that are not frames.
  for (std::span<const uint64_t> rest = then; !rest.empty(); rest = rest.subspan(1)) {
    if (const Overlap overlap = best_overlap(now, rest, is_ocaml); overlap.matched != 0) return joined(overlap, rest);
  }
  return {0, {then.begin(), then.end()}, false};
}

}  // namespace dwell
