// Pushing, against a stand-in for Pyroscope on loopback.

#include <fmt/core.h>

#include "base/error.h"
#include "formats/helpers.h"
#include "push/pyroscope_stand_in.h"
#include "record/push/periodic_pusher.h"

namespace dwell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;
using testing::ThrowsMessage;

class Push : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
                             "DWELL_PUSH_TOKEN", "DWELL_PUSH_USER", "DWELL_PUSH_PASSWORD", "DWELL_PUSH_TENANT"}) {
      unsetenv(name);
    }
  }

  PushOptions options(std::vector<std::string> labels = {}) const {
    return {server.url(), "ledger", std::move(labels), std::chrono::milliseconds(1)};
  }

  PushResult push_small() { return Pusher(options()).push(unfold({{"main;f", 7}})); }

  Folded received_stacks() {
    Folded whole;
    for (const PushedRequest& request : server.requests()) {
      if (request.status != 200) continue;
      for (const auto& [stack, weight] : fold(read_bytes(request.pprof))) whole[stack] += weight;
    }
    return whole;
  }

  PyroscopeStandIn server;
};

TEST_F(Push, SendsTheProfileWithItsLabelsAndCredentials) {
  setenv("DWELL_PUSH_USER", "me", 1);
  setenv("DWELL_PUSH_PASSWORD", "hunter2", 1);
  setenv("DWELL_PUSH_TENANT", "team", 1);
  Profile profile = random_profile(1, true);
  profile.metric = 0;
  profile.metrics[2].name = "cache-misses";
  const Folded stacks = fold(profile);
  EXPECT_TRUE(Pusher(options({"zone=a \"b\"=c"})).push(std::move(profile)).dated_now);
  EXPECT_EQ(received_stacks(), stacks);
  const PushedRequest request = server.requests().at(0);
  EXPECT_THAT(request.labels, testing::UnorderedElementsAre(Pair("__name__", "process_cpu"), Pair("__delta__", "false"),
                                                            Pair("service_name", "ledger"), Pair("zone", "a \"b\"=c")));
  EXPECT_THAT(request.head, AllOf(HasSubstr("\r\nAuthorization: Basic bWU6aHVudGVyMg==\r\n"),
                                  HasSubstr("\r\nX-Scope-OrgID: team\r\n")));
}

TEST_F(Push, SplitsWhatIsOverTheServersLimits) {
  Folded stacks;
  for (int index = 0; index < 17'000; ++index)
    stacks[fmt::format("main;a{};b{}", index / 130, index % 130)] = index + 1;
  for (int index = 0; index < 300; ++index) stacks[fmt::format("main;z{}{}", index, std::string(8000, 'x'))] = 1;
  EXPECT_GE(Pusher(options()).push(unfold(stacks)).requests, 3);
  EXPECT_TRUE(received_stacks() == stacks);
}

TEST_F(Push, KeepsTheInnermostFramesOfADeepStack) {
  std::string frames;
  for (int depth = 0; depth < 5000; ++depth) frames += "f;";
  Pusher(options()).push(unfold({{frames + "leaf", 3}}));
  EXPECT_EQ(received_stacks(), (Folded{{"[incomplete];" + frames.substr(0, 2 * 998) + "leaf", 3}}));
}

TEST_F(Push, RetriesOnlyWhatMayPassAndOnlySoOften) {
  server.answer_first({429, 503, 0});
  push_small();
  EXPECT_EQ(server.requests().size(), 4);
  EXPECT_EQ(received_stacks(), (Folded{{"main;f", 7}}));

  server.answer_first({500, 500, 500, 500, 500});
  EXPECT_THAT([&] { push_small(); }, ThrowsMessage<Error>(HasSubstr("the server answered 500")));
  EXPECT_EQ(server.requests().size(), 9);

  server.answer_first({400, 307});
  EXPECT_THAT([&] { push_small(); }, ThrowsMessage<Error>(HasSubstr("400 refused")));
  EXPECT_THAT([&] { push_small(); }, ThrowsMessage<Error>(HasSubstr("307")));
  EXPECT_EQ(server.requests().size(), 11);
}

TEST_F(Push, NeverRepeatsACredential) {
  setenv("DWELL_PUSH_TOKEN", "s3cret", 1);
  server.answer_first({401});
  EXPECT_THAT([&] { push_small(); },
              ThrowsMessage<Error>(AllOf(HasSubstr("DWELL_PUSH_TOKEN"), Not(HasSubstr("s3cret")))));
  EXPECT_THAT(server.requests().at(0).head, HasSubstr("Authorization: Bearer s3cret"));

  PushOptions with_password = options();
  with_password.url.insert(std::string_view("http://").size(), "me:s3cret@");
  EXPECT_THAT([&] { Pusher{with_password}; }, ThrowsMessage<Error>(Not(HasSubstr("s3cret"))));
  setenv("DWELL_PUSH_TOKEN", "s3cret\r\nX-Other: 1", 1);
  EXPECT_THAT([&] { push_small(); }, ThrowsMessage<Error>("DWELL_PUSH_TOKEN holds a control character"));
}

TEST_F(Push, RefusesBadOptionsBeforeSending) {
  for (const char* label : {"zone", "=a", "a-b=c", "__name__=x", "service_name=x"})
    EXPECT_THROW(Pusher{options({label})}, Error) << label;
  PushOptions other_scheme = options();
  other_scheme.url.replace(0, 4, "ftp");
  EXPECT_THROW(Pusher{other_scheme}, Error);
}

TEST_F(Push, TheCommandSendsAFilteredFileAndKeepsItOnFailure) {
  const Sandbox sandbox;
  sandbox.write("run.txt", "main;f 7\nmain;g 2\n");
  const std::string command =
      "dwell push run.txt --service ledger --label a=1 --label b=2 --focus '^f$' --to " + server.url();
  EXPECT_THAT(sandbox.run(command).err, testing::EndsWith("Pushed run.txt in 1 request.\n"));
  EXPECT_EQ(received_stacks(), (Folded{{"main;f", 7}}));
  EXPECT_EQ(server.requests().at(0).labels.at("b"), "2");

  server.answer_first({404});
  const Outcome outcome = sandbox.run(command);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the server answered 404"));
  EXPECT_EQ(sandbox.read("run.txt"), "main;f 7\nmain;g 2\n");
}

TEST_F(Push, WhatARecordingPushesAddsUpToItsFile) {
  const Sandbox sandbox;
  sandbox.write("spin.c", R"(
    #include <time.h>
    int main(void) { while (clock() < CLOCKS_PER_SEC * 3 / 2) for (volatile int i = 0; i < 100000; ++i) {} return 7; })");
  sandbox.check("cc -O1 spin.c -o spin");
  const std::string record = "dwell record -q -o run.dwell --every 0.5 --push " + server.url() + " -- ./spin";
  EXPECT_EQ(sandbox.run(record).status, 7);
  const Folded recorded = fold(read_profile(sandbox.path("run.dwell")));
  EXPECT_EQ(received_stacks(), recorded);
  EXPECT_GT(share_of(recorded, "main"), 50);
  EXPECT_GE(server.requests().size(), 2);
  EXPECT_EQ(server.requests().at(0).labels.at("service_name"), "spin");

  server.answer_first({403});
  const Outcome refused = sandbox.run(record);
  EXPECT_EQ(refused.status, 7);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("were not pushed"), HasSubstr("403")));
  EXPECT_GE(total_of(fold(read_profile(sandbox.path("run.dwell")))), 1'400'000'000);
}

TEST_F(Push, PeriodsAddUpAndAFailedOneIsCounted) {
  server.answer_first({400});
  Profile profile = unfold({{"main;f", 1}});
  PeriodicPusher pusher(options(), std::chrono::seconds(0));
  for (const int64_t weight : {10, 100}) {
    pusher.collect(profile, {});
    profile.weight_table = {weight};
  }
  EXPECT_THAT(pusher.finish(profile, {}, std::chrono::minutes(5)),
              AllOf(HasSubstr("1 of 3 periods"), HasSubstr("400")));
  EXPECT_EQ(received_stacks(), (Folded{{"main;f", 110}}));
}

TEST_F(Push, APeriodHoldsAllThatWasCollectedInIt) {
  const Profile profile = unfold({{"main;f", 1}});
  PeriodicPusher pusher(options(), std::chrono::hours(1));
  pusher.collect(profile, {});
  EXPECT_EQ(pusher.finish(profile, {}, std::chrono::minutes(5)), "");
  EXPECT_EQ(server.requests().size(), 1);
  EXPECT_EQ(received_stacks(), (Folded{{"main;f", 2}}));
}

TEST_F(Push, AServerThatAsksForALongWaitDoesNotHoldUpTheEnd) {
  server.answer_first({429, 429, 429, 429, 429});
  PushOptions slow = options();
  slow.first_retry_wait = std::chrono::hours(1);
  PeriodicPusher pusher(slow, std::chrono::seconds(0));
  EXPECT_THAT(pusher.finish(unfold({{"main", 1}}), {}, std::chrono::milliseconds(50)), HasSubstr("1 of 1 periods"));
}

}  // namespace
}  // namespace dwell::test
