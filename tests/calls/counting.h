#pragma once

#include <gmock/gmock.h>

#include "support/counted.h"

namespace dwell::test {

class Calls : public testing::Test {
 protected:
  void SetUp() override {
#if !defined(__linux__) || !defined(__x86_64__)
    const Outcome refusal = box_.run("dwell record --mode calls -- true");
    EXPECT_EQ(refusal.err, "dwell: --mode calls works only on x86-64 Linux\n");
    GTEST_SKIP() << "needs x86-64 Linux";
#endif
    box_.copy_program("calls/.");
  }

  // Returns what the program printed.
  std::string record(const std::string& arguments) const {
    return box_.check("dwell record --quiet --mode calls " + arguments);
  }

  // For a program that prints its own counts.
  void expect_true_counts(const std::string& arguments) const {
    const Counts truth = parse_counts(record(arguments));
    Counted counted = read_counted(box_);
    ASSERT_FALSE(truth.empty());
    for (const auto& [name, calls] : truth) EXPECT_EQ(counted.calls[name], calls) << name << "\n" << counted.notes;
  }

  Sandbox box_;
};

}  // namespace dwell::test
