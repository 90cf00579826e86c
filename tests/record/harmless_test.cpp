#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/paths.h"
#include "support/workload.h"

namespace dwell::test {

using testing::HasSubstr;

// The program must behave as it does alone, and its work() must be in the profile, under whole stacks.
void expect_unharmed(const Workload& box, const std::string& command, const std::string& wrapper = "") {
  const Outcome alone = box.run(wrapper + "env " + command + "; status=$?; sleep 0; exit $status");
  ASSERT_LT(alone.status, 97 + (alone.status > 128 ? 128 : 0)) << alone.out << alone.err;
  // A daemon is still at work.
  box.check("for i in {1..1000}; do [ -e truth ] && break; sleep 0.01; done; rm truth");
  const Outcome profiled = box.run(wrapper + "dwell -q -- " + command + "; status=$?; sleep 0; exit $status");
  EXPECT_EQ(profiled.status, alone.status) << profiled.err;
  EXPECT_EQ(profiled.out, alone.out);
  const Folded stacks = box.newest_profile();
  EXPECT_NEAR(1.0 * weight_of(stacks, "work") / box.truth().at("work"), 1, 0.2) << box.check("dwell report");
  EXPECT_LT(share_of(stacks, "[incomplete]"), 3) << box.check("dwell report --view tree");
}

struct Scenario {
  const char* source;
  const char* name;
};

class Harmless : public testing::TestWithParam<Scenario> {};

TEST_P(Harmless, AndSampled) {
  const std::string source = GetParam().source;
  const Workload box;
  box.build(source);
  expect_unharmed(box, fmt::format("{} {}", box.path(source.substr(0, source.find('.'))), GetParam().name));
}

std::vector<Scenario> scenarios() {
  std::vector<Scenario> all = {{"blocking.c", "many_calls"}, {"soak.cpp", "exceptions"}};
  for (const char* name : {"own_sigprof", "own_sigtrap", "own_sigtrap_timer", "pending_sigtrap", "dies_of_sigtrap",
                           "resets_all", "blocks_all", "in_handler", "tiny_alternate_stack", "on_alternate_stack",
                           "on_large_alternate_stack", "keeps_errno"}) {
    all.push_back({"signals.c", name});
  }
  for (const char* name : {"closes_descriptors", "changes_folder", "clears_environment", "sets_own_preload",
                           "exec_fails", "forks", "vforks", "spawns", "uses_shell", "daemonizes", "limits_memory",
                           "locks_memory", "sandboxes_itself", "exits_at_once", "crashes", "is_killed"}) {
    all.push_back({"processes.c", name});
  }
  for (const char* name : {"small_stacks", "many_threads", "few_descriptors", "c11_thread", "coroutines"}) {
    all.push_back({"stacks.c", name});
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Programs, Harmless, testing::ValuesIn(scenarios()),
                         [](const auto& test) { return test.param.name; });

TEST(HarmlessUnprivileged, BlockingCallsClosedDescriptorsAndLockedMemory) {
  for (const auto& [source, command] : {std::pair("blocking.c", "./blocking many_calls"),
                                        {"processes.c", "./processes closes_descriptors"},
                                        {"processes.c", "./processes locks_memory"}}) {
    const Workload box;
    box.build(source);
    expect_unharmed(box, command, box.unprivileged());
  }
}

TEST(HarmlessBuilds, Sanitizers) {
  for (const char* flags : {"-fsanitize=address", "-fsanitize=address -static-libasan", "-fsanitize=thread"}) {
    SCOPED_TRACE(flags);
    const Workload box;
    box.build("soak.cpp", flags);
    // TSan cannot cope with every layout that address randomisation gives.
    expect_unharmed(box, "./soak exceptions", "setarch -R ");
  }
}

TEST(HarmlessBuilds, Rust) {
  const Workload box;
  if (box.run("rustc --version").status != 0) GTEST_SKIP() << "needs rustc";
  EXPECT_EQ(box.check("rustc -O -g work.rs && dwell -q -- ./work"), "true\n");
  const Folded stacks = box.newest_profile();
  EXPECT_GT(share_of(stacks, "work::work"), 90);
  EXPECT_NEAR(share_of(stacks, "work::main;work::work"), 50, 25);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 1);
}

TEST(HarmlessBuilds, Go) {
  const Workload box;
  const std::string setup = fmt::format("export PATH={}:$PATH CGO_ENABLED=0 GOTOOLCHAIN=local; ", tool_path("go/bin"));
  DWELL_REQUIRE(box.run(setup + "go version").status == 0, "Go");
  EXPECT_EQ(box.check(setup + "go build work.go && dwell -q -- ./work"), "true\n");
  const Folded stacks = box.newest_profile();
  EXPECT_GT(share_of(stacks, "main.work"), 85);
  EXPECT_NEAR(share_of(stacks, "runtime.main;main.main;main.work"), 50, 25);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 5);
}

TEST(HarmlessBuilds, NodeIsNamedFromItsPerfMap) {
  const Workload box;
  box.write("hot.js",
            R"(function hotLoop() { let sum = 0; for (let i = 0; i < 3e8; i++) sum = (sum * 31 + i) | 0; return sum; }
                         hotLoop(); console.log(process.pid);)");
  const Folded stacks = box.profile("pid=$(dwell -q -- node --perf-basic-prof hot.js); rm /tmp/perf-$pid.map");
  int64_t named = 0;
  for (const auto& [stack, weight] : stacks) named += stack.find("hotLoop") != std::string::npos ? weight : 0;
  EXPECT_GT(100.0 * named / total_of(stacks), 40);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 10);
}

TEST(HarmlessBuilds, ASetuidProgramKeepsItsPrivilegesAndIsSaidToBeUnsampled) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root, to make a setuid program";
  const Workload box;
  box.check("cp /usr/bin/id . && chmod u+s id");
  const Outcome outcome = box.run(box.unprivileged() + "dwell -q -- ./id -u");
  EXPECT_EQ(outcome.out, box.check(box.unprivileged() + "./id -u"));
  EXPECT_THAT(outcome.err, HasSubstr("setuid"));
}

class Plugins : public testing::Test {
 protected:
  void SetUp() override {
    box.build("soak.cpp", "-Wl,--enable-new-dtags,-rpath,'$ORIGIN'");
    box.build("plugin.c", "-shared -fPIC -DNAME=in_one -Wl,--build-id=none && mv plugin libone.so");
    box.build("plugin.c", "-shared -fPIC -DNAME=in_two -Wl,--build-id=none && mv plugin libtwo.so");
  }

  static void expect_right_names(const Folded& stacks) {
    for (const auto& [stack, weight] : stacks) {
      EXPECT_TRUE(stack.find("in_one") == std::string::npos || stack.find("through_two") == std::string::npos) << stack;
      EXPECT_TRUE(stack.find("in_two") == std::string::npos || stack.find("through_one") == std::string::npos) << stack;
    }
  }

  Workload box;
};

TEST_F(Plugins, KeepTheirNamesAtAReusedAddress) {
  const Folded stacks = box.profile("dwell -q -- ./soak plugins");
  expect_right_names(stacks);
  EXPECT_NEAR(100.0 * weight_of(stacks, "in_two") / weight_of(stacks, "run"), 75, 8);
}

TEST_F(Plugins, SurviveASoak) {
  EXPECT_EQ(box.check("SOAK_SECONDS=4 dwell -q --rate 10000 -- ./soak everything"), "done\n");
  const Folded stacks = box.newest_profile();
  expect_right_names(stacks);
  EXPECT_LT(share_of(stacks, "[incomplete]"), 1) << box.check("dwell report --view tree");
}

}  // namespace dwell::test
