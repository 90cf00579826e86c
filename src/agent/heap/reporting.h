#pragma once

// Sends the recorder what both heaps have to tell.

#include <optional>
#include <span>

#include "agent/heap/pace.h"
#include "agent/heap/static_block.h"
#include "agent/random.h"
#include "wire/heap_records.h"

namespace dwell::agent {

struct ReportingThread {
  bool has_turn = false;
  std::optional<Random> random;
  Pace pace;
  StaticBlock<1> answer;  // To Memprof, which reads it as soon as the callback returns.
};

// The calling thread's turn to report a block. A signal handler that allocates meanwhile does not get one.
class ReportingTurn {
 public:
  ReportingTurn();
  ReportingTurn(const ReportingTurn&) = delete;
  ReportingTurn& operator=(const ReportingTurn&) = delete;
  ~ReportingTurn();

  explicit operator bool() const { return thread_ != nullptr; }

  Random& random();
  // The mean bytes between samples that this thread should have from now.
  uint32_t gap() const;

  bool send_ocaml_frames(std::span<const uint64_t> frames, bool starts_with_debug_info);
  // With the current stack. False if it was lost.
  bool send_allocation(wire::Heap heap, uint64_t block, uint64_t size, uint32_t gap);

 private:
  ReportingThread* thread_ = nullptr;
  int programs_errno_;
};

void start_reporting(wire::OCamlHeap ocaml);
// True once it is certain that nothing more will be reported.
bool has_reporting_ended();

uint64_t new_block_number();
void report_freed(uint64_t block);
void report_promoted(uint64_t block);

}  // namespace dwell::agent
