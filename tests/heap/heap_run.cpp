#include "heap/heap_run.h"

#include <fmt/core.h>

#include "base/text.h"
#include "support/paths.h"

namespace dwell::test {

HeapRun::HeapRun() { check("cp " + shell_quoted(source_path("tests/programs/heap")) + "/* ."); }

Outcome HeapRun::record(const std::string& command, const std::string& prefix) const {
  Outcome outcome = run(fmt::format("{} dwell record --mode alloc -o heap.dwell -- {}", prefix, command));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome;
}

Folded HeapRun::stacks(const std::string& metric) const {
  return parse_folded(check("dwell export heap.dwell --format folded --metric " + metric));
}

void HeapRun::expect_bytes(const std::string& told, const std::string& metric) const {
  const Folded measured = stacks(metric);
  expect_known_bytes(told, measured);
  EXPECT_EQ(share_of(measured, "[incomplete]"), 0);
}

}  // namespace dwell::test
