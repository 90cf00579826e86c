// What dwell writes, read back by dwell and by the tools that it is written for.

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "formats/frames.h"
#include "formats/helpers.h"
#include "formats/pprof/parts.h"
#include "formats/scan.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using ByName = std::map<std::string, int64_t>;

// The slow and plain way: each sample counts once for each function in it.
ByName costs_by_name(const Profile& profile, bool inclusive) {
  ByName costs;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    std::set<std::string> names;
    for (StackId node = profile.samples[index].stack; node != kNone && (inclusive || names.empty());
         node = profile.stacks()[node].parent) {
      names.insert(profile.functions()[profile.function_of(node)].name);
    }
    for (const std::string& name : names) costs[name] += profile.weight(index);
  }
  std::erase_if(costs, [](const auto& cost) { return cost.second == 0; });
  return costs;
}

ByName costs_by_thread(const Profile& profile) {
  ByName costs;
  for (size_t index = 0; index < profile.samples.size(); ++index) {
    const Thread& thread = profile.threads[profile.samples[index].thread];
    const Process& process = profile.processes[thread.process];
    costs[fmt::format("{} {} {} {}", process.pid, process.name, thread.tid, thread.name)] += profile.weight(index);
  }
  return costs;
}

class RoundTrip : public testing::TestWithParam<std::string> {};

TEST_P(RoundTrip, KeepsEveryWeight) {
  const std::string& format = GetParam();
  for (uint32_t seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    const Profile profile = random_profile(seed, format != "folded");
    const Profile read = read_bytes(written_as(profile, format));
    EXPECT_EQ(read.recording.format, format);
    EXPECT_EQ(fold(read), fold(profile));
    if (format == "folded") continue;
    EXPECT_EQ(read.unit(), profile.unit());
    if (format == "speedscope") continue;
    EXPECT_EQ(costs_by_thread(read), costs_by_thread(profile));
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, RoundTrip, testing::Values("folded", "pprof", "speedscope", "firefox"),
                         [](const auto& format) { return format.param; });

TEST(Export, PprofKeepsAllMetricsCountsAndInlining) {
  Profile profile = random_profile(1);
  Profile read = read_bytes(written_as(profile, "pprof"));
  for (const Metric& metric : profile.metrics)
    EXPECT_EQ(fold_metric(read, metric.name), fold_metric(profile, metric.name));
  EXPECT_EQ(fold_counts(read), fold_counts(profile));

  Profile inlined = unfold({});
  const ModuleId module = inlined.add_module({.path = "/absent/app"});
  std::vector<LocationId> frames = {add_function_location(inlined, {"outer", module}, 3, 0x40),
                                    add_function_location(inlined, {"inner", module}, 9, 0x40, true)};
  inlined.add_sample({.stack = WholeStacks(inlined).add_root_first(frames)}, 5);
  read = read_bytes(written_as(inlined, "pprof"));
  const Location& leaf = read.location_of(read.samples[0].stack);
  EXPECT_TRUE(leaf.inlined && leaf.line == 9 && leaf.address == 0x40);
  EXPECT_EQ(read.modules()[leaf.module].address_kind, AddressKind::kLinked);
}

TEST(Export, FirefoxKeepsTimes) {
  const Profile profile = random_profile(2);
  const Profile read = read_bytes(written_as(profile, "firefox"));
  std::multiset<int64_t> expected;
  std::multiset<int64_t> times;
  for (const Sample& sample : profile.samples) expected.insert(sample.time - profile.samples[0].time);
  for (const Sample& sample : read.samples) times.insert(sample.time);
  EXPECT_EQ(times, expected);
}

TEST(Export, CallgrindKeepsSelfCostsAndCountedCalls) {
  for (uint32_t seed = 0; seed < 25; ++seed) {
    const Profile profile = random_profile(seed, true);
    const Profile read = read_bytes(written_as(profile, "callgrind"));
    ByName expected;
    for (const auto& [name, cost] : costs_by_name(profile, false)) expected[printable(name)] = cost;
    EXPECT_EQ(costs_by_name(read, false), expected) << seed;
    EXPECT_EQ(read.unit(), profile.unit());
  }
  const std::string counted = "events: Ir\nfn=a\n1 2\ncfn=b\ncalls=7 1\n1 30\nfn=b\n5 30\n";
  const Profile again = read_bytes(written_as(read_bytes(counted), "callgrind"));
  ASSERT_EQ(again.edges.size(), 1);
  EXPECT_EQ(again.edges[0].calls, 7);
  EXPECT_THAT(again.edges[0].inclusive, testing::ElementsAre(30));
}

TEST(Export, NoTextFormatPassesOnAnEscapeCharacter) {
  for (const char* format : {"folded", "callgrind", "speedscope", "firefox"}) {
    const std::string text = written_as(random_profile(3, true), format);
    EXPECT_THAT(text, HasSubstr("[31mred")) << format;
    EXPECT_THAT(text, Not(HasSubstr("\x1b"))) << format;
    EXPECT_THAT(text, Not(HasSubstr("two\nlines"))) << format;
  }
}

TEST(Export, PprofPartsKeepToTheirLimitsAndAddUp) {
  const Profile profile = random_profile(4);
  Folded whole;
  int parts = 0;
  encode_pprof(profile, {.bytes = 4096, .samples = 20}, [&](const std::string& part) {
    const Profile read = read_bytes(part);
    EXPECT_LE(part.size(), 4096);
    EXPECT_LE(read.samples.size(), 20);
    for (const auto& [stack, weight] : fold(read)) whole[stack] += weight;
    ++parts;
  });
  EXPECT_GT(parts, 5);
  EXPECT_EQ(whole, fold(profile));

  encode_pprof(unfold({{"a;b;c;d", 1}, {"x;y;z", 2}}), {.depth = 3}, [](const std::string& part) {
    EXPECT_EQ(fold(read_bytes(part)), (Folded{{"[incomplete];c;d", 1}, {"x;y;z", 2}}));
  });
}

TEST(Export, GoToolPprofShowsTheSameNumbers) {
  DWELL_REQUIRE(go_setup(), "Go");
  Profile profile = random_profile(5);
  profile.metric = 0;
  const Sandbox sandbox;
  sandbox.write("p.pb.gz", written_as(profile, "pprof"));
  const PprofTop top = go_pprof_top(sandbox, "p.pb.gz");
  EXPECT_EQ(top.self, costs_by_name(profile, false));
  EXPECT_EQ(top.total, costs_by_name(profile, true));

  sandbox.write("awkward.pb.gz", written_as(random_profile(5, true), "pprof"));
  EXPECT_THAT(sandbox.check(*go_setup() + "go tool pprof -top -nodefraction=0 awkward.pb.gz"), HasSubstr(" a<b>&c"));
}

TEST(Export, CallgrindAnnotateShowsTheSameNumbers) {
  const Sandbox sandbox;
  DWELL_REQUIRE(sandbox.run("command -v callgrind_annotate").status == 0, "valgrind");
  Profile profile = random_profile(6);
  profile.metric = 0;
  profile.edges.clear();
  sandbox.write("p.callgrind", written_as(profile, "callgrind"));
  for (const bool inclusive : {false, true}) {
    const Outcome outcome = sandbox.run(
        fmt::format("callgrind_annotate --auto=no --threshold=100 --show-percs=no --inclusive={} p.callgrind",
                    inclusive ? "yes" : "no"));
    EXPECT_EQ(outcome.err, "");
    ByName costs;
    for (std::string_view text = outcome.out; !text.empty();) {
      std::string_view line = take_until(text, "\n");
      const std::optional<uint64_t> cost = parse_count(take_word(line));
      take_until(line, ":");
      const std::string name(take_word(line));
      if (cost.value_or(0) != 0 && !name.empty() && name != "[root]") costs[name] = *cost;
    }
    EXPECT_EQ(costs, costs_by_name(profile, inclusive)) << outcome.out;
  }
}

}  // namespace
}  // namespace dwell::test
