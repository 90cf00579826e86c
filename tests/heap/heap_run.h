#pragma once

#include <gmock/gmock.h>

#include "support/workload.h"

namespace dwell::test {

// A sandbox with the programs of tests/programs/heap, which print the bytes that each of their parts allocates.
class HeapRun : public Sandbox {
 public:
  HeapRun();

  // `prefix` comes before dwell, to set variables. The program must succeed.
  Outcome record(const std::string& command, const std::string& prefix = "") const;
  Folded stacks(const std::string& metric = "bytes") const;
  int64_t weight(const std::string& frames, const std::string& metric = "bytes") const {
    return weight_of(stacks(metric), frames);
  }

  // Shares within 2 points of those in `told`, and the total within 5%. From 3 GB, each bound is about five standard
  // errors.
  void expect_bytes(const std::string& told, const std::string& metric = "bytes") const;
};

MATCHER_P2(IsWithinPercent, percent, truth, "") { return std::abs(1.0 * arg - truth) <= percent / 100.0 * truth; }

}  // namespace dwell::test
