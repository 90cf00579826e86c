#pragma once

#include "heap/known_bytes.h"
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

  // expect_known_bytes(), with whole stacks.
  void expect_bytes(const std::string& told, const std::string& metric = "bytes") const;
};

}  // namespace dwell::test
