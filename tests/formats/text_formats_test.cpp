// Small files of each text format: their numbers, the forms that people save them in, and what is refused.

#include <random>

#include "base/descriptor.h"
#include "formats/helpers.h"
#include "support/paths.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct TextFile {
  std::string name;
  Folded stacks;
  std::string text = read_file(source_path("tests/formats/fixtures/text/" + name));
};

void PrintTo(const TextFile& file, std::ostream* out) { *out << file.name; }

const TextFile kPerfFile = {
    "perf", {{"Ledger.entry;(anonymous namespace)::run(int);helper;[kernel]", 1500}, {"[libz.so.1 (deleted)]", 20}}};

const TextFile kSampleFile = {"sample",
                              {{"main", 500'000'000},
                               {"main;f(int) (in a) const", 9'970'000'000},
                               {"main;f(int) (in a) const;malloc@stub", 30'000'000},
                               {"main;[My App]", 1'500'000'000}}};

const TextFile kCallgrindFile = {"callgrind", {{"ns::f(int)", 1005}, {"ns::f(double)", 2}, {"größe 2", 7}}};

const TextFile kInstrumentsFile = {
    "instruments", {{"main;größe 2", 75'000'000'000}, {"main;größe 2;f", 1'500'000'000}, {"main;g", 1'500'000}}};

const TextFile kXctraceFile = {"xctrace", {{"main;a<größe>", 2000}, {"main", 1000}, {"[unknown]", 1000}}};

const TextFile kHeapFile = {"heap", {{"[unknown];[My App]", 3'638'090}}};  // 3 MiB / (1 - e^-2)

const TextFile kSpeedscopeFile = {"speedscope", {{"main", 1'250'000}, {"main;größe 2", 2'250'000}}};

const TextFile kGeckoFile = {"gecko", {{"main", 2'000'000}, {"main;f", 4'000'000}}};

const TextFile kOlderFirefoxFile = {"firefox48", {{"main", 1'000'000}, {"main;[app]", 3'000'000}}};

const TextFile kNewerFirefoxFile = {"firefox70", {{"main;f", 1'000'000}}};

const TextFile kLandmarksFile = {"landmarks",
                                 {{"[no landmark]", 100}, {"größe \"2\"", 300}, {"größe \"2\";Ledger.f", 600}}};

class TextFormat : public testing::TestWithParam<TextFile> {};

TEST_P(TextFormat, ReadsTheSameHoweverItWasSaved) {
  EXPECT_EQ(fold(read_bytes(GetParam().text)), GetParam().stacks);
  for (const std::string& form : saved_forms(GetParam().text))
    EXPECT_EQ(fold(read_bytes(form)), GetParam().stacks) << form;
}

TEST_P(TextFormat, DamageIsReadOrRefusedByName) {
  std::mt19937 random(7);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = GetParam().text;
    const size_t at = random() % text.size();
    if (round % 3 == 0) text.resize(at);
    if (round % 3 == 1) text[at] = "0919-\t \n(\"<"[random() % 11];
    if (round % 3 == 2) text.erase(at, random() % 30);
    const std::string refusal = refusal_of(text);
    EXPECT_TRUE(refusal.empty() || refusal.starts_with("input")) << refusal;
    refused += refusal.empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Formats, TextFormat,
                         testing::Values(kPerfFile, kSampleFile, kCallgrindFile, kInstrumentsFile, kXctraceFile,
                                         kHeapFile, kSpeedscopeFile, kGeckoFile, kOlderFirefoxFile, kNewerFirefoxFile,
                                         kLandmarksFile),
                         [](const auto& file) { return file.param.name; });

TEST(PerfScript, KeepsThreadsTimesAndEventsApart) {
  Profile profile = read_bytes(kPerfFile.text +
                               "cc1 9/9 11.0: sched:sched_switch: prev_comm=cc1 prev_pid=9\n\t10 f (/a)\n  a.c:12\n" +
                               "cc1 9/9 11.5: PERF_RECORD_LOST lost 7\nWarning: lost chunks\n");
  EXPECT_EQ(fold(profile), kPerfFile.stacks);
  EXPECT_EQ(fold_metric(profile, "sched:sched_switch"), (Folded{{"f", 1}}));
  EXPECT_EQ(profile.location_of(profile.samples[2].stack).line, 12);
  EXPECT_EQ(profile.samples[1].time, 250'000'000);
  EXPECT_EQ(profile.threads[1].name, "Web Content");
  EXPECT_EQ(profile.threads[1].tid, 8);
  EXPECT_EQ(profile.recording.dropped_samples, 7);
  EXPECT_THAT(profile.recording.notes, ElementsAre(HasSubstr("line 14, \"Warning: lost chunks\"")));
}

TEST(SampleText, SaysWhatTheBinaryWouldAdd) {
  const Profile profile = read_bytes(kSampleFile.text);
  EXPECT_THAT(profile.recording.notes, Contains(HasSubstr("--binary would give")));
  EXPECT_EQ(profile.threads[1].name, "größe");
  EXPECT_EQ(profile.modules()[1].build_id, "0a1b2c");
}

TEST(TextFormats, AppleTreesSurviveBeingPastedIntoAWebPage) {
  for (const TextFile& file : {kSampleFile, kInstrumentsFile}) {
    std::string pasted = "```\n" + file.text + "```\n";
    for (size_t at = 0; (at = pasted.find("  ", at)) != std::string::npos;) pasted.replace(at, 1, "\u00a0");
    EXPECT_EQ(fold(read_bytes(pasted)), file.stacks) << pasted;
  }
}

TEST(Landmarks, KeepsCalls) {
  EXPECT_EQ(calls_by_edge(read_bytes(kLandmarksFile.text)).at("größe \"2\">Ledger.f"), 40);
}

TEST(TextFormats, NameTheLineAndTheCause) {
  EXPECT_EQ(refusal_of("events: Ir\nfn=(3)\n"), "input, line 2: the name \"(3)\" has not been defined");
  EXPECT_THAT(refusal_of("events: Ir\nfn=f\n1 2 3\n"), HasSubstr("line 3: it has more costs"));
  EXPECT_THAT(refusal_of("events: Ir\nfn=f\n1 9\n2 -3\n"), HasSubstr("line 4: it has a negative weight"));
  EXPECT_THAT(refusal_of("Call graph:\n 5 Thread_1\n   9 main\n"), HasSubstr("line 3: its count is more"));
  EXPECT_THAT(refusal_of("Self Weight  Symbol Name\n1 s  main\n"), HasSubstr("must keep its tabs"));
  EXPECT_THAT(refusal_of("Weight\tSymbol Name\n1 s\tmain\n"), HasSubstr("no Self Weight column"));
  EXPECT_THAT(refusal_of("Self\tSymbol Name\n3 parsecs\tmain\n"), HasSubstr("line 2: \"3 parsecs\" is not a time"));
  EXPECT_THAT(refusal_of("<trace-query-result><node>\n<row><weight ref=\"9\"/>"),
              HasSubstr("line 2: no weight has the id 9"));
  EXPECT_THAT(refusal_of(R"({"shared": {}, "profiles": [{"type": "sampled", "samples": [[0]], "weights": [1]}]})"),
              HasSubstr("\"samples\" is not an index"));
  EXPECT_THAT(refusal_of(R"({"nodes": [{"landmark_id": "", "children": [0]}]})"), HasSubstr("do not form a tree"));
}

}  // namespace
}  // namespace dwell::test
