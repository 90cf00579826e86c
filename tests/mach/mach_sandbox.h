#pragma once

#include "support/folded.h"
#include "support/sandbox.h"

namespace dwell::test {

// Has the Mach-O programs of tests/programs/mach, and the macOS recorder on its stand-in kernel.
class FakeMac : public testing::Test {
 protected:
  void SetUp() override;

  // Runs a script in which $record is the recorder and `dyld ARGUMENT &` starts ./program. It expects the kernel's
  // books to balance, and reads out.dwell if there is one.
  Outcome run(const std::string& script);
  std::string notes() const;
  // Expects each function to have the CPU time that the program printed for it, within 4 points.
  void expect_true_shares(const std::string& printed) const;

  Sandbox sandbox_;
  Profile profile_;
  Folded stacks_;
};

// Gives a signed Mach-O file these flags in its code directory.
std::string with_signing_flags(std::string file, uint32_t flags);

}  // namespace dwell::test
