#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace dwell {

// A stack: the first `kept` frames of a walk, and then `tail`.
struct JoinedStack {
  size_t kept = 0;
  std::vector<uint64_t> tail;
  bool reaches_root = true;
};

// Memprof lists a block's innermost OCaml frames, `then`, and may call back only after some of them have returned.
// The walk made in that callback, `now`, has the C frames and the whole depth. This takes from the walk as much as was
// there already. Both lists are root first; `is_cut` says that `then` lacks its outer frames.
JoinedStack join_ocaml_frames(std::span<const uint64_t> now, std::span<const uint64_t> then, bool is_cut,
                              const std::function<bool(uint64_t)>& is_ocaml);

}  // namespace dwell
