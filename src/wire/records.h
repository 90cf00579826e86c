#pragma once

// What agents tell the recorder. Both come from one build, so these layouts change freely.
// Processes and threads go by serial numbers from the ring, as their ids are reused, and repeat across namespaces.

#include <array>
#include <cstdint>

namespace dwell::wire {

enum class RecordKind : uint8_t {
  kProcess,
  kMapping,
  kThread,
  kSample,
  kChild,
  // Each of these begins the numbers of a feature that keeps its records in a header of its own.
  kFirstOfHeap = 16,
  kFirstOfCalls = 32,
  kFirstOfRegions = 48,
};

// A program has started, or forked. Its path follows.
struct ProcessRecord {
  static constexpr RecordKind kKind = RecordKind::kProcess;
  uint32_t process;
  uint32_t forked_from;  // 0 after an exec.
  int32_t pid;
  int64_t cpu_ns;  // What its first thread has used so far.
};

// Executable memory. The path of its file follows; none means that the file has been unloaded.
struct MappingRecord {
  static constexpr RecordKind kKind = RecordKind::kMapping;
  uint32_t process;
  uint32_t thread;  // For code that may be unloaded, the thread to whose samples this applies. Otherwise 0.
  uint64_t start;
  uint64_t end;
  uint64_t bias;
  uint64_t file_size;
  int64_t modified_ns;
  std::array<char, 32> build_id;
  uint8_t build_id_size;
  uint8_t is_program;
  uint8_t is_bytecode;  // OCaml's.
};

// What makes a thread's samples.
enum class Trigger : uint8_t {
  kPerf,          // A perf event.
  kPerfAndTicks,  // A perf event for time in the program, and the kernel's tick for time in the kernel.
  kTicks,
};

// A thread has started, has a new name, or is ending.
struct ThreadRecord {
  static constexpr RecordKind kKind = RecordKind::kThread;
  uint32_t process;
  uint32_t thread;
  int32_t tid;
  Trigger trigger;
  uint8_t ends;
  int64_t unlocated_ns;  // As in a sample.
  std::array<char, 16> name;
};

enum class SampleKind : uint8_t {
  kTimed,    // The weight is time that passed on the thread's CPU clock.
  kTick,     // The weight is only a claim to a share of unlocated time.
  kOverdue,  // The time passed while the signal was blocked, somewhere else.
};

// Part of any record that has a stack. The addresses of the frames that are new follow that record, root first.
struct StackHeader {
  uint32_t thread;
  uint32_t unchanged;  // How many frames it shares with the thread's previous stack.
  int64_t time_ns;     // On CLOCK_MONOTONIC.
  uint32_t region;     // The agent's number for it; 0 outside any.
  uint8_t stop;
  uint8_t paused;
  int64_t cpu_ns;  // The thread's clock at its last timer signal.
};

struct SampleRecord {
  static constexpr RecordKind kKind = RecordKind::kSample;
  StackHeader stack;
  int64_t weight_ns;
  int64_t unlocated_ns;   // CPU time, since the last record, that only ticks could see.
  int64_t last_pause_ns;  // What the previous sample cost, if that was much. It is in no weight.
  SampleKind kind;
};

// What will sample a program.
enum class Entry : uint8_t {
  kAgent,
  kOutside,     // The agent cannot enter: the recorder must attach.
  kPrivileged,  // Nothing: it would lose its privileges.
};

// A process is about to run a program, has been spawned, or has turned the agent out. The program's path follows.
struct ChildRecord {
  static constexpr RecordKind kKind = RecordKind::kChild;
  int32_t pid;
  Entry entry;
  int64_t sampled_cpu_ns;  // How much of its thread's clock the samples have covered.
};

}  // namespace dwell::wire
