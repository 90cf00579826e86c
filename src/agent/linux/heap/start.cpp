#include "agent/heap/memprof.h"
#include "agent/heap/reporting.h"
#include "agent/linux/heap/other_allocators.h"
#include "agent/linux/process.h"

namespace dwell::agent {
namespace {

[[gnu::constructor]] void start_heap_agent() {
  if (!process.is_recording()) return start_reporting(wire::OCamlHeap::kNotFound);
  bind_shared_allocator();
  divert_linked_allocator();
  start_reporting(prepare_memprof());
}

}  // namespace
}  // namespace dwell::agent
