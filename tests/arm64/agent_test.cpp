#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>

#include "agent/linux/entry/environment.h"
#include "base/error.h"
#include "record/agent_feed.h"
#include "record/linux/agent_link.h"
#include "support/folded.h"
#include "support/paths.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

std::string ring_variable(const AgentLink& link) {
  char* const* variable = link.environment();
  while (!std::string_view(*variable).starts_with(agent::kRingName)) ++variable;
  return *variable;
}

class Arm64Agent : public testing::TestWithParam<const char*> {};

// The recorder's half runs natively, and the agent and the program under qemu.
TEST_P(Arm64Agent, GivesWholeStacksAndTrueShares) {
  const Sandbox sandbox;
  DWELL_REQUIRE(sandbox.run("command -v qemu-aarch64 && command -v aarch64-linux-gnu-g++").status == 0,
                "qemu-user and g++-aarch64-linux-gnu");
  sandbox.copy_program("arm64/shares.c");
  sandbox.check(fmt::format("aarch64-linux-gnu-gcc {} -pthread shares.c -o shares", GetParam()));

  const std::string library = build_path("tests/arm64/agent/lib/dwell/libdwell_agent.so");
  EXPECT_THAT(sandbox.check("aarch64-linux-gnu-readelf -d '" + library + "'"),
              testing::Not(testing::HasSubstr("libstdc++")));
  AgentLink link(library, {.recorder_pid = getpid(), .period_ns = 1'000'000});
  const Folded truth = parse_folded(sandbox.check(fmt::format(
      "qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu -E LD_BIND_NOT=1 -E LD_PRELOAD='{}' -E {} '{}'",
      library, ring_variable(link), sandbox.path("shares"))));
  Collector collector;
  AgentFeed feed(link.ring(), collector, {}, [](auto...) { ADD_FAILURE() << "the agent gave up"; });
  feed.drain();
  feed.close();
  const Profile profile = collector.take_named_profile();
  const Folded stacks = fold(profile);

  ASSERT_GT(profile.samples.size(), 100U);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 1) << testing::PrintToString(stacks);
  ASSERT_EQ(truth.size(), 4U);
  for (const auto& [function, ns] : truth) {
    const double sampled = share_of(stacks, function + ";work") * total_of(stacks) / 100;
    const double share = static_cast<double>(ns) / total_of(truth);
    const double deviation = std::sqrt(share * (1 - share) / profile.samples.size());
    EXPECT_NEAR(sampled / total_of(truth), share, 5 * deviation) << function;
    EXPECT_GT(sampled, 0) << function;
  }
  std::string recursion = "main";
  for (int depth = 0; depth <= 500; ++depth) recursion += ";descend";
  EXPECT_EQ(share_of(stacks, recursion + ";work"), share_of(stacks, "descend;work"));
  for (const auto& [stack, weight] : stacks) {
    if (stack.starts_with("[incomplete]")) continue;
    if (stack.find(";work") == std::string::npos || stack.find(";in_thread;") != std::string::npos) continue;
    EXPECT_THAT(stack, testing::AllOf(testing::StartsWith("_start;"), testing::HasSubstr(";main;")));
  }
}

INSTANTIATE_TEST_SUITE_P(Builds, Arm64Agent,
                         testing::Values("-O2 -fomit-frame-pointer", "-O2 -mbranch-protection=standard",
                                         "-O2 -fno-asynchronous-unwind-tables -fno-unwind-tables"));

}  // namespace
}  // namespace dwell::test
