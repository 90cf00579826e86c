#pragma once

// What the agent of --mode alloc tells the recorder. A sampled block goes by a number that is unique in its process,
// so that these records may be read in any order.

#include "wire/records.h"

namespace dwell::wire {

constexpr RecordKind heap_kind(int index) {
  return static_cast<RecordKind>(static_cast<int>(RecordKind::kFirstOfHeap) + index);
}

enum class Heap : uint8_t { kMalloc, kOCamlMinor, kOCamlMajor };

// What the agent has made of the process's OCaml heap.
enum class OCamlHeap : uint8_t {
  kNotFound,
  kSampled,
  kNoMemprof,
  kCodeIsProtected,
};

// With a thread of 0, it has no stack: the thread is unknown to the agent, or is ending.
struct AllocationRecord {
  static constexpr RecordKind kKind = heap_kind(0);
  StackHeader stack;
  uint64_t block;  // 0 if its end will not be told.
  uint64_t size;
  uint32_t gap;  // The mean number of bytes between samples when it was chosen; 0 if every block was.
  uint32_t process;
  Heap heap;
  OCamlHeap ocaml;
};

// Memprof may report a block late, so this precedes its record. The addresses of the OCaml frames that were there
// when it was allocated follow, innermost first.
struct OCamlFramesRecord {
  static constexpr RecordKind kKind = heap_kind(1);
  static constexpr uint64_t kMostFrames = 64;
  uint32_t thread;
  uint8_t starts_with_debug_info;  // Which tells apart allocations that share their code.
};

struct BlockRecord {
  static constexpr RecordKind kKind = heap_kind(2);
  uint64_t block;
  uint32_t process;
  uint8_t is_promoted;  // Or else freed.
};

// The program has taken Memprof for itself.
struct MemprofTakenRecord {
  static constexpr RecordKind kKind = heap_kind(3);
  uint32_t process;
};

// The agent sees the allocator that is linked into the program.
struct LinkedAllocatorRecord {
  static constexpr RecordKind kKind = heap_kind(4);
  uint32_t process;
  uint64_t function;
};

// On macOS, the mapping just told of is in dyld's shared cache, and so has no file.
struct CachedImageRecord {
  static constexpr RecordKind kKind = heap_kind(5);
  uint32_t process;
  uint64_t header;
};

// On macOS, the program has freed all the blocks of a malloc zone at once. The agent cannot tell which they were.
struct ZoneDestroyedRecord {
  static constexpr RecordKind kKind = heap_kind(6);
};

}  // namespace dwell::wire
