#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "support/ocaml.h"
#include "support/paths.h"
#include "support/workload.h"

namespace dwell::test {

// Has the programs of tests/programs/bytecode, and the version of OCaml that is its parameter.
class BytecodeTest : public testing::TestWithParam<std::string>, protected Workload {
 protected:
  void SetUp() override {
    const std::optional<std::string> found = ocaml_setup(GetParam());
    DWELL_REQUIRE(found, "OCaml " + GetParam());
    setup = *found;
    check("cp " + shell_quoted(source_path("tests/programs/bytecode")) + "/* .");
  }

  // Builds ./program, and runs `script`.
  Folded profile_with(const std::string& flags, const std::string& script) const {
    return profile(fmt::format("{}ocamlc {} -o program\n{}", setup, flags, script));
  }
  Folded profile_of(const std::string& flags, const std::string& command) const {
    return profile_with(flags, "dwell record --rate 5000 -- " + command);
  }

  // For shares.ml. `stray` is the percentage that may be misplaced.
  void expect_right_stacks(const Folded& stacks, double stray) const {
    EXPECT_LT(share_of(stacks, "[incomplete]"), stray);
    EXPECT_LT(share_of(stacks, GetParam() == "5.3" ? "caml_bytecode_interpreter" : "caml_interprete"), 2 * stray);
    EXPECT_NEAR(share_of(stacks, "Shares.calls;Shares.fib"), share_of(stacks, "Shares.calls"), 1 + stray);
    EXPECT_NEAR(share_of(stacks, "caml_md5_string"), share_of(stacks, "Shares.primitives"), 1 + stray);
    EXPECT_LT(share_of(stacks, "Shares.handlers;Shares.handlers"), stray);
  }

  std::string setup;
};

}  // namespace dwell::test
