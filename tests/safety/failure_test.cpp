// Writes that fail, and input that would take any amount of memory.

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <protozero/pbf_writer.hpp>
#include <random>

#include "base/gzip.h"
#include "formats/native_writer.h"
#include "profile/validate.h"
#include "record/tick_ledger.h"
#include "support/sandbox.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;

class FailedWrite : public testing::TestWithParam<const char*> {
 protected:
  FailedWrite() { box.check("seq -f 'main;function_%g_a 5' 3000 > in; mkdir out; echo earlier > out/file"); }
  ~FailedWrite() override { EXPECT_EQ(box.check("ls -A out; cat out/file"), "file\nearlier\n"); }

  Sandbox box;
};

TEST_P(FailedWrite, IsAnErrorAndLeavesTheEarlierFile) {
  const Outcome outcome = box.run(fmt::format("trap '' XFSZ; ulimit -f 1; dwell {} in -o out/file", GetParam()));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("out/file: File too large"));
}

TEST_P(FailedWrite, ThatEndsInASignalLeavesTheEarlierFile) {
  EXPECT_EQ(box.run(fmt::format("ulimit -f 1 -c 0; dwell {} in -o out/file", GetParam())).status, 128 + SIGXFSZ);
}

INSTANTIATE_TEST_SUITE_P(Commands, FailedWrite,
                         testing::Values("export --format folded", "view", "merge in", "diff --json in"));

TEST(FailedRecording, LeavesTheEarlierFile) {
  const Sandbox box;
  box.check("mkdir out; echo earlier > out/file");
  // As if the disk filled while the program ran.
  const Outcome outcome = box.run("dwell -o out/file -- sh -c 'prlimit --pid $PPID --fsize=12' 2>&1 | cat");
  EXPECT_THAT(outcome.out, HasSubstr("out/file: File too large"));
  EXPECT_EQ(box.check("ls -A out; cat out/file"), "file\nearlier\n");
  EXPECT_EQ(box.check("dwell -q -o out/file -- cat out/file; ls -A out; head -c 6 out/file | tail -c 5"),
            "earlier\nfile\ndwell");
}

TEST(Interruption, LeavesNoPartOfTheNewFile) {
  const Sandbox box;
  // dwell makes its new file, and then waits for the pipe to be opened.
  EXPECT_EQ(box.run(R"(mkdir out; mkfifo in; dwell export in --format folded -o out/file &
    until ls out | grep -q partial || ! kill -0 $!; do sleep 0.01; done
    kill -TERM $!; wait $!; echo $?; ls -A out)")
                .out,
            "143\n");
}

TEST(Nonsense, FromAProgramNeverOverflowsTheTotal) {
  constexpr int64_t kDay = 86'400'000'000'000;
  Collector collector;
  TickLedger ticks;
  for (int record = 0; record < 200'000; ++record) {
    collector.add_time({}, kDay);
    ticks.add_unlocated(kNone, kDay);
  }
  EXPECT_EQ(collector.profile().samples.size() + collector.profile().recording.dropped_samples, 200'000);
  ticks.close(collector, "[kernel]");
  EXPECT_NO_THROW(validate(collector.profile()));
}

// Each of these would take gigabytes if it were believed.
class Capped : public testing::Test {
 protected:
  Outcome report(std::string_view bytes) const {
    box.write("in", bytes);
    return box.run("ulimit -v 600000 -t 60; dwell report in --json");
  }

  void expect_refusal(std::string_view bytes, const std::string& cause) const {
    const Outcome outcome = report(bytes);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::AllOf(testing::StartsWith("dwell: in"), HasSubstr(cause)));
  }

  static std::string repeated(const std::string& text, size_t times) {
    return fmt::format("{}", fmt::join(std::vector<std::string_view>(times, text), ""));
  }

  // Members of a gzip file follow one another.
  static std::string gzip_of(size_t mebibytes, const std::string& start, char filler) {
    return gzip(start) + repeated(gzip(std::string(1 << 20, filler), 9), mebibytes);
  }

  Sandbox box;
};

TEST_F(Capped, ALineOf8GiB) { expect_refusal(gzip_of(8192, "a;b", 'x'), "over 128 MiB long"); }

TEST_F(Capped, JsonOf8GiB) {
  expect_refusal(gzip_of(8192, "{\"a\":", ' '), "over 1 GiB");
  box.write("in", "{\"a\":");
  EXPECT_THAT(box.run("truncate -s 8G in; ulimit -v 600000; dwell report in").err, HasSubstr("over 1 GiB"));
}

TEST_F(Capped, AFileThatOnlySeemsTooLargeIsRead) {
  std::mt19937 random(1);
  std::string noise(4 << 20, ' ');
  for (char& letter : noise) letter = 'a' + random() % 26;
  const std::string rest = R"("", "shared": {"frames": [{"name": "f"}]}, "profiles": [{"type": "sampled",
    "samples": [[0]], "weights": [77]}], "noise": ")";
  box.write("in", gzip_of(40, "{\"a\":", ' ') + gzip(rest + noise + "\"}", 1));
  EXPECT_EQ(box.check("dwell export in --format folded"), "f 77\n");
}

TEST_F(Capped, AFileWithinTheLimitsButNotTheMemory) {
  expect_refusal(gzip_of(900, "{\"a\":", ' '), "not enough memory");
}

TEST_F(Capped, ALongNameUsedManyTimes) {
  const std::string name(1 << 20, 'x');
  std::string pprof;
  protozero::pbf_writer fields(pprof);
  fields.add_string(1, "\x08\x01");  // A sample type, two strings, and comments that are the second.
  fields.add_string(6, "");
  fields.add_string(6, name);
  fields.add_string(13, std::string(10'000, '\1'));
  expect_refusal(pprof, "expands to over 256 times its size");

  std::string callgrind = "events: Ir\nfn=(1) " + name + "\n";
  for (int file = 0; file < 10'000; ++file) callgrind += fmt::format("fl={}\nfn=(1)\n", file);
  expect_refusal(callgrind, "expands to over 256");

  expect_refusal(fmt::format(R"({{"meta": {{}}, "threads": [{{"stackTable": {{}}, "stringArray": ["{}"],
    "funcTable": {{"name": [{}0]}}}}]}})",
                             name, repeated("0,", 10'000)),
                 "expands to over 256");
}

TEST_F(Capped, ManyInlinedCallsAtManyPlaces) {
  Profile profile;
  profile.metrics = {{"cpu", Unit::kNanoseconds}};
  const LocationId address = profile.add_location({.address = 1});
  StackId stack = kNone;
  for (int depth = 0; depth < 100'000; ++depth) stack = profile.add_frame(stack, address);
  profile.add_sample({.stack = stack}, 1);
  const Replacement frames = {address, std::vector(10'000, profile.add_named_location("f"))};
  NativeWriter(Descriptor(creat(box.path("made").c_str(), 0600)), "made").finish(profile, {frames});
  expect_refusal(box.read("made"), "expands to over 256");
}

}  // namespace
}  // namespace dwell::test
