#pragma once

// Counting calls. The recorder plans how to patch each file; the agent applies the plan, and counts in thread blocks.

#include <array>
#include <cstddef>
#include <cstdint>

#include "wire/block_arena.h"
#include "wire/records.h"

namespace dwell::wire {

// In Settings::for_mode. The descriptors are the recorder's.
struct CallSettings {
  int32_t blocks_fd;
  int32_t plans_fd;
  bool counts_libraries;
};

// A file has been loaded, and none of its code has run. The agent waits for a PlanAnswer in `block`.
struct PlanRequest {
  static constexpr RecordKind kKind = RecordKind::kFirstOfCalls;
  uint32_t process;
  uint32_t block;
  uint32_t serial;
  uint64_t address;  // Of some of the file's code.
};

// The plan for the file with code at `address` could not be applied.
struct PlanFailure {
  static constexpr RecordKind kKind = RecordKind{static_cast<uint8_t>(RecordKind::kFirstOfCalls) + 1};
  uint32_t process;
  int32_t error;
  uint64_t address;
};

// What a program's first thread spent on patches, while it was not sampled.
struct PatchingTime {
  static constexpr RecordKind kKind = RecordKind{static_cast<uint8_t>(RecordKind::kFirstOfCalls) + 2};
  uint32_t thread;
  int64_t cpu_ns;
};

struct PlanAnswer {
  uint64_t offset;  // In the file of plans; a multiple of the page size.
  uint64_t size;    // 0 if there is nothing to count.
  uint32_t serial;  // The request's. It is written last.
};

// A plan is this header, then each table in this order. Addresses are as linked, and displacements are those for stubs
// at address 0: the agent corrects them for where it finds room.
struct PlanHeader {
  uint32_t patches;       // Patch
  uint32_t stub_origins;  // Origin, for the code from an offset in the stubs up to the next.
  uint32_t jump_origins;  // Origin, for a jump that a patch has put at an address.
  uint32_t fixups;        // uint32_t: the offset in the stubs of a displacement that leads to the file.
  uint32_t stub_bytes;    // The first 8 are for the address of the agent's routine that finds an edge.
};

// A change to the file's code.
struct Patch {
  enum Kind : uint32_t { kByte, kDisplacementToStubs };
  uint32_t address;
  uint32_t value;
  Kind kind;
};

// What a piece of dwell's code stands for. Both tables are sorted by `at`.
struct Origin {
  enum Kind : uint32_t {
    kCounting,  // It counts a call of the function at `address`.
    kMoved,     // It does the work of the instruction there.
    kPushed,    // It ends the call there, whose return address has been pushed.
  };
  uint32_t at;
  uint32_t address;
  Kind kind;
};

// The instructions with which tools fill gaps in code: nop, its longer forms, and int3.
inline bool is_padding_opcode(uint16_t opcode) { return opcode == 0x90 || opcode == 0x0f1f || opcode == 0xcc; }

// The calls of one function from one place.
struct Edge {
  uint64_t return_address;
  uint64_t count;
  uint32_t callee;  // The recorder's number for it, from 1.
  uint32_t next;    // In its bucket. Links are offsets in the block, and 0 is the end.
  // For pauses, which the stubs know nothing of: the calls made before the last, and `count` when it ended.
  uint64_t kept;
  uint64_t resumed_at;
};

struct CallsHeader {
  Edge none;  // Where an empty bucket leads. It matches no call.
  uint64_t edge_bytes;
  uint64_t lost_calls;  // For which there was no room.
  PlanAnswer answer;
  uint8_t paused;
};

// A thread's %gs points to its block.
struct CallsBlock {
  // An edge's bucket is the low 16 bits of its return address, plus those of its callee times this.
  static constexpr uint32_t kBucketFactor = 40503;
  static constexpr size_t kMostEdges = 400'000;

  CallsHeader header;
  std::array<uint32_t, size_t{2} << 16> buckets;
  std::array<Edge, kMostEdges> edges;
};
static_assert(sizeof(CallsBlock) <= kBlockSize);

inline size_t edges_in_use(const CallsHeader& header) {
  const size_t claimed = header.edge_bytes / sizeof(Edge);
  return claimed < CallsBlock::kMostEdges ? claimed : CallsBlock::kMostEdges;
}

}  // namespace dwell::wire
