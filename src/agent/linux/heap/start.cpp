#include "agent/linux/heap/allocator_entries.h"
#include "agent/linux/heap/memprof.h"
#include "agent/linux/heap/reporting.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

[[gnu::constructor]] void start_heap_agent() {
  if (!process.is_recording()) return start_reporting(wire::OCamlHeap::kNotFound);
  bind_allocator_entries();
  start_reporting(prepare_memprof());
}

}  // namespace
}  // namespace dwell::agent
