// Other tools' real output, with the answers that come with it.

#include <set>

#include "base/descriptor.h"
#include "formats/helpers.h"
#include "formats/scan.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Key;

class PublicFile : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_shared_profiles()) GTEST_SKIP() << "needs the public profiles in ../shared/profiles";
  }
  static Profile read(const std::string& name) { return read_profile(shared_profile(name)); }
  static std::string text_of(const std::string& name) { return read_file(shared_profile(name)); }
};

// Each tool spells names its own way, so this keeps only each stack's depth and weight.
std::multiset<std::pair<int64_t, int64_t>> shapes_of(const Folded& stacks, int extra_frames = 0) {
  std::multiset<std::pair<int64_t, int64_t>> shapes;
  for (const auto& [stack, weight] : stacks) shapes.emplace(std::ranges::count(stack, ';') - extra_frames, weight);
  return shapes;
}

TEST_F(PublicFile, Folded) {
  const Folded simple = {{"a;b;c", 5}, {"a;b;d", 4}, {"a;b", 5}};
  EXPECT_EQ(fold(read("folded/simple.txt")), simple);
  EXPECT_EQ(fold(read("folded/simple-crlf.txt")), simple);
  EXPECT_EQ(fold(read("folded/recursion.txt")).at("a;b;a;b;c"), 2);
}

TEST_F(PublicFile, Sample) {
  const Profile profile = read("sample/rg.txt");
  EXPECT_FALSE(profile.recording.cut_short);
  EXPECT_EQ(total_of(fold(profile)), sample_count(profile) * 1'000'000);
  // The expected file has a frame for the thread, and leaves out threads that wait or read.
  std::map<ThreadId, Folded> running;
  std::map<ThreadId, uint64_t> counts;
  for (const Sample& sample : profile.samples) {
    const std::string stack = stack_text(profile, sample.stack);
    if (!sample.waiting && !stack.ends_with(";read")) running[sample.thread][stack] += sample.count;
    counts[sample.thread] += sample.count;
  }
  EXPECT_THAT(counts, testing::ElementsAre(testing::Pair(1, 825), testing::Pair(2, 825), testing::Pair(3, 825)));
  std::multiset<std::pair<int64_t, int64_t>> shapes;
  for (const auto& [thread, stacks] : running) shapes.merge(shapes_of(stacks));
  // In each thread three call sites give one stack. It keeps only the last of 7 + 5 + 2, and of 4 + 2 + 2.
  auto expected = shapes_of(parse_folded(text_of("sample/rg.expected.folded")), 1);
  expected.erase({17, 2});
  expected.insert({{17, 14}, {17, 8}});
  EXPECT_EQ(shapes, expected);
  EXPECT_THAT(fold(profile), Contains(Key(HasSubstr(";rg::main;rg::try_main;"))));

  const Profile cut = read("sample/cut-short.txt");
  EXPECT_TRUE(cut.recording.cut_short);
  EXPECT_THAT(fold_counts(cut), testing::ElementsAre(testing::Pair(testing::EndsWith(";__ulock_wait"), 825)));
}

TEST_F(PublicFile, Xctrace) {
  const Profile profile = read("xctrace/time-profile.xml.gz");
  EXPECT_EQ(shapes_of(fold_counts(profile)), shapes_of(parse_folded(text_of("xctrace/time-profile.expected.folded"))));
  EXPECT_EQ(total_of(fold(profile)), 9'581'000'000);
  EXPECT_THAT(fold_counts(profile),
              Contains(testing::Pair(testing::EndsWith("rust_test2::main;rust_test2::bar"), 3548)));
  EXPECT_EQ(profile.threads[1].name, "main");
  EXPECT_EQ(profile.processes[1].pid, 49374);
}

TEST_F(PublicFile, PerfScript) {
  EXPECT_EQ(shapes_of(fold(read("perf-script/cpp-std-function.txt"))),
            shapes_of(parse_folded(text_of("perf-script/cpp-std-function.expected.folded")), 1));
  for (const std::string name : {"forks.txt", "simple-with-header.txt", "simple-with-pid.txt"}) {
    const Profile profile = read("perf-script/" + name);
    const int64_t samples =
        std::stoll(Sandbox().check("grep -c ' cpu-clock:' " + shared_profile("perf-script/" + name)));
    EXPECT_EQ(total_of(fold(profile)), samples * (name == "simple-with-pid.txt" ? 1 : 1001001)) << name;
    EXPECT_THAT(fold(profile), Contains(Key("[unknown];__libc_start_main;main;delta;beta")));
    EXPECT_THAT(profile.recording.notes, testing::IsEmpty());
  }
}

TEST_F(PublicFile, Instruments) {
  EXPECT_EQ(fold(read("instruments/16.0-deep-copy.txt")).at("start;main;delta()"), 846'000'000);
  EXPECT_NEAR(total_of(fold(read("instruments/16.0-deep-copy.txt"))), 4.93e9, 1e7);
  EXPECT_EQ(fold(read("instruments/7.3.1-deep-copy.txt")).at("start;main;delta();alpha()"), 696'000'000);
  EXPECT_EQ(total_of(fold(read("instruments/7.3.1-deep-copy.txt"))), 4'273'000'000);
}

TEST_F(PublicFile, Speedscope) {
  EXPECT_EQ(fold(read("speedscope/evented.json")), (Folded{{"a;b;c", 5}, {"a;b;d", 4}, {"a;b", 5}}));
  EXPECT_EQ(fold(read("speedscope/two-sampled.json")),
            (Folded{{"a;b;c", 10'000'000'000}, {"a;b;d", 8'000'000'000}, {"a;b", 10'000'000'000}}));
}

TEST_F(PublicFile, Callgrind) {
  for (const std::string name : {"example", "name-compression", "subposition-compression", "multiple-event-types"}) {
    const Profile profile = read("callgrind/" + name + ".callgrind");
    const int64_t scale = name == "multiple-event-types" ? 10 : 1;
    EXPECT_EQ(fold(profile), (Folded{{"main", 20 * scale}, {"func1", 100 * scale}, {"func2", 700 * scale}})) << name;
    std::vector<int64_t> inclusive;
    inclusive.reserve(profile.edges.size());
    for (const CallEdge& edge : profile.edges) inclusive.push_back(edge.inclusive[0] / scale);
    EXPECT_THAT(inclusive, testing::ElementsAre(400, 400, 300)) << name;
    EXPECT_EQ(calls_by_edge(profile).at("main>func2"), 3);
  }
}

TEST_F(PublicFile, Gperftools) {
  const Profile profile = read("gperftools/cppbench.cpu");
  EXPECT_EQ(total_of(fold(profile)), 7'120'000'000);
  const std::string expected = text_of("gperftools/cppbench.cpu.expected.txt");
  std::string_view lines = expected;
  take_until(lines, "cpu/nanoseconds\n");
  for (const Sample& sample : profile.samples) {
    std::string_view line = take_until(lines, "\n");
    EXPECT_EQ(parse_count(take_word(line)), sample.count);
    take_word(line);
    EXPECT_EQ(std::ranges::count(stack_text(profile, sample.stack), ';'), std::ranges::count(trim(line), ' '));
  }
  EXPECT_TRUE(lines.starts_with("Locations"));
  EXPECT_EQ(profile.location_of(profile.samples[0].stack).address, 0x42ef04 - 0x400000);
}

}  // namespace
}  // namespace dwell::test
