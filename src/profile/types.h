#pragma once

// The parts of a profile. Files store the numbers of these enums: add to the end only.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "unwind/stop_reason.h"

namespace dwell {

// Indices into a Profile's tables. Entry 0 of each is empty, and means "none".
using FileId = uint32_t;
using ModuleId = uint32_t;
using FunctionId = uint32_t;
using LocationId = uint32_t;
using StackId = uint32_t;
using ProcessId = uint32_t;
using ThreadId = uint32_t;
using RegionId = uint32_t;
inline constexpr uint32_t kNone = 0;

// The frame above every stack that does not reach its root.
inline constexpr std::string_view kIncompleteFrame = "[incomplete]";

// What the addresses in a module's locations count from.
enum class AddressKind : uint8_t {
  kLinked,       // As in the file's symbol table. For a JIT's perf map, as in the process.
  kFileOffset,   // From the start of the file.
  kImageOffset,  // From the address at which the file's header was loaded.
  kBytecode,     // From the start of the OCaml bytecode that the file holds.
};

// A program or library. "[vdso]" is the kernel's, and a path like /tmp/perf-PID.map is a JIT's code.
struct Module {
  std::string path;
  std::string build_id;  // Lower-case hexadecimal; a Mach-O UUID too.
  // These tell whether a file without a build ID is still the one that ran; 0 when unknown.
  uint64_t file_size = 0;
  int64_t modified_ns = 0;
  AddressKind address_kind = AddressKind::kLinked;
  bool is_program = false;

  bool operator==(const Module&) const = default;
};

enum class Language : uint8_t { kUnknown, kC, kCpp, kRust, kOCaml, kGo };

// `name` is final: what the programmer wrote, with whatever tells it from a namesake.
// A name in square brackets is no function, but dwell's label for a cost.
struct Function {
  std::string name;
  ModuleId module = kNone;
  FileId file = kNone;  // Where it is defined.
  uint32_t line = 0;
  Language language = Language::kUnknown;

  bool operator==(const Function&) const = default;
};

// One frame. An address with inlined calls is several locations, one above the other.
struct Location {
  FunctionId function = kNone;  // kNone until the address has been named.
  FileId file = kNone;
  uint32_t line = 0;
  ModuleId module = kNone;
  uint64_t address = 0;  // Lies inside the instruction: for a caller, the return address less one. 0 when unknown.
  bool inlined = false;  // Into the frame above.

  bool operator==(const Location&) const = default;
};

// A node of the stack tree. Parents come before their children; node 0 is the empty stack.
struct StackNode {
  StackId parent = kNone;
  LocationId location = kNone;

  bool operator==(const StackNode&) const = default;
};

struct Process {
  int64_t pid = 0;
  std::string name;
  std::string origin;  // The run or machine that it came from, in a merged profile.
};

struct Thread {
  ProcessId process = kNone;
  int64_t tid = 0;
  std::string name;
};

enum class Unit : uint8_t { kNanoseconds, kBytes, kCount };

struct Metric {
  std::string name;  // "cpu", "wall", "bytes", "instructions", ...
  Unit unit = Unit::kCount;

  bool operator==(const Metric&) const = default;
};

inline constexpr int64_t kNoTime = -1;

// Its weights, one for each metric, are kept beside it: see Profile::weights().
struct Sample {
  StackId stack = kNone;
  ThreadId thread = kNone;
  int64_t time = kNoTime;  // Nanoseconds from the start of the recording.
  // How many random observations it stands for. 0 for a cost that was measured outright, with no sampling error.
  uint64_t count = 1;
  RegionId region = kNone;
  StopReason stop = StopReason::kRoot;  // If not kRoot, the stack hangs under kIncompleteFrame.
  bool waiting = false;                 // The thread was blocked, in a wall-clock profile.
};

// Counted calls from one place to one function.
struct CallEdge {
  LocationId caller = kNone;  // kNone when unknown.
  FunctionId callee = kNone;
  uint64_t calls = 0;
  // The cost of those calls and all below them, by metric. Empty where stacks tell it.
  std::vector<int64_t> inclusive;
};

// A part of the program that its author marked. Parents come before their children.
struct Region {
  RegionId parent = kNone;
  std::string name;
  uint64_t calls = 0;
  int64_t wall_ns = 0;
  int64_t cpu_ns = 0;
  uint64_t ticks = 0;
  uint64_t allocated_bytes = 0;
  bool is_counter = false;  // `calls` is then the counter's total.
};

// How the profile was made, and what it lacks. Numbers are 0 and strings empty when unknown.
struct Recording {
  std::string format;  // Of the file that it was read from.
  std::string mode;
  std::string sampler;
  std::vector<std::string> command;
  int64_t start_unix_ns = 0;
  int64_t duration_ns = 0;
  int64_t cpu_ns = 0;  // What the program and its children used, by the kernel's count.
  uint32_t runs = 1;
  uint64_t dropped_samples = 0;
  bool cut_short = false;  // The file ends early.
  // False where samples hold only the function that ran, so that callers and totals come from call edges.
  bool has_stacks = true;
  std::vector<std::string> notes;  // Sentences that a reader of the numbers must see.
};

}  // namespace dwell
