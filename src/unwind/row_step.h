#pragma once

#include <array>
#include <optional>
#include <span>

#include "unwind/code.h"
#include "unwind/frame.h"
#include "unwind/stop_reason.h"

namespace dwell::unwind {

// The last few rows that were needed whole. The same ones recur: OCaml 5 has two in every call to C.
class RecentRows {
 public:
  // As find_row().
  bool find(const Architecture& architecture, const Code* code, Site site, Row& row);

 private:
  struct Key {
    uint64_t address = 0;
    uint32_t identity = 0;
    bool operator==(const Key&) const = default;
  };

  std::array<Key, 12> keys_;
  std::array<Row, 12> rows_;
  size_t added_ = 0;
};

// What a walk reads.
struct Target {
  const Architecture& architecture;
  CodeMap& code;
  Memory& memory;
  RecentRows* recent_rows = nullptr;
};

struct RowStep {
  std::optional<StopReason> stop;
  bool used_fp = false;
};

// The slow way from a frame to its caller, by the whole row. Frames keep only pc, sp and fp, so any other register
// is traced down through `callees` (nearest first) to where it was saved, or to `leaf`, which may be null.
// Sets the caller's pc, sp, fp and arrival, or says why it could not.
RowStep step_by_row(const Target& target, const Frame& frame, std::span<const Frame> callees, const Registers* leaf,
                    Frame& caller);

// The value of a register in `frame`, traced in the same way.
std::optional<uint64_t> register_in(const Target& target, const Frame& frame, std::span<const Frame> callees,
                                    const Registers* leaf, unsigned number);

}  // namespace dwell::unwind
