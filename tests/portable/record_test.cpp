// What recording must do on every system, with that system's own compiler.

#include "heap/known_bytes.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

class AnySystem : public testing::Test {
 protected:
  void SetUp() override {
    sandbox_.copy_program("portable/parts.c");
    sandbox_.check("cc -O2 -fomit-frame-pointer -pthread parts.c -o parts");
  }

  Folded stacks() const { return parse_folded(sandbox_.check("dwell export --format folded")); }

  Sandbox sandbox_;
};

TEST_F(AnySystem, SamplesThreadsAndChildrenWithWholeStacks) {
  const Outcome outcome = sandbox_.run("dwell record -- ./parts");
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  const Folded truth = parse_folded(outcome.out);
  const Folded sampled = stacks();
  ASSERT_EQ(truth.size(), 4U);
  for (const auto& [part, ns] : truth) {
    EXPECT_NEAR(share_of(sampled, part + ";spin"), 100.0 * ns / total_of(truth), 6) << part;
  }
  EXPECT_LT(share_of(sampled, "[incomplete]"), 1);
}

TEST_F(AnySystem, SeesASleepInWallMode) {
  EXPECT_EQ(sandbox_.run("dwell record --mode wall -- ./parts").status, 7);
  const Folded sampled = stacks();
  EXPECT_GT(share_of(sampled, "main;sleeps") / 100 * total_of(sampled), 300e6);
}

TEST_F(AnySystem, WeighsMallocsBlocks) {
  sandbox_.copy_program("portable/blocks.c");
  sandbox_.check("cc -O2 -fomit-frame-pointer -pthread blocks.c -o blocks");
  const Outcome outcome = sandbox_.run("dwell record --mode alloc -- ./blocks");
  EXPECT_EQ(outcome.status, 7) << outcome.err;
  const Folded sampled = stacks();
  expect_known_bytes(outcome.out, sampled);
  EXPECT_LT(share_of(sampled, "[incomplete]"), 1);
  EXPECT_NEAR(share_of(sampled, "main;in_library;strdup"), share_of(sampled, "in_library"), 1);
}

TEST_F(AnySystem, WeighsOCamlsBlocks) {
  DWELL_REQUIRE(sandbox_.run("ocamlopt -version | grep -E '^(4.1[1-4]|5.[3-9])'").status == 0, "an OCaml with Memprof");
  sandbox_.copy_program("heap/shares.ml");
  sandbox_.check("ocamlopt -g shares.ml -o shares; dwell record --mode alloc -- ./shares mixed 4000");
  expect_known_bytes(sandbox_.check("./shares mixed 4000"), stacks());
}

// On macOS this takes /usr/bin/sample, unless run as root.
TEST_F(AnySystem, Attaches) {
  DWELL_REQUIRE(sandbox_.run("[ $(id -u) = 0 ] || ! grep -qs '[1-3]' /proc/sys/kernel/yama/ptrace_scope").status == 0,
                "the right to attach");
  sandbox_.check("./parts >truth & sleep 0.1; dwell record --mode wall --pid $!");
  EXPECT_GT(share_of(stacks(), "main"), 10);
}

TEST_F(AnySystem, KeepsTheOutputAndStatusOfASystemProgram) {
  const Outcome outcome = sandbox_.run("dwell record --mode wall -- /bin/sh -c 'sleep 1; echo done; exit 3'");
  EXPECT_EQ(outcome.status, 3) << outcome.err;
  EXPECT_EQ(outcome.out, "done\n");
}

}  // namespace
}  // namespace dwell::test
