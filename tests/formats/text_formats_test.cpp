// Small files of each text format: their numbers, the forms that people save them in, and what is refused.

#include <random>

#include "formats/helpers.h"

namespace dwell::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

struct TextFile {
  std::string name;
  std::string text;
  Folded stacks;
};

void PrintTo(const TextFile& file, std::ostream* out) { *out << file.name; }

const TextFile kPerfFile = {
    "perf",
    "# captured on: today\n"
    "Web Content 7/8 [001] 10.500000:  1,500 cycles:ppp:\n"
    "\t  ffffffff81000010 [unknown] ([kernel.kallsyms])\n"
    "\t  114a helper+0x11 (inlined)\n"
    "\t  114a (anonymous namespace)::run(int)+0x11 (/opt/My App (2)/größe)\n"
    "\t  2000 camlLedger__entry+0x9 (/opt/My App (2)/größe)\n\n"
    "cc1 9/9 [000] 10.750000:     20 cycles:ppp:\n"
    "\t  40 [unknown] (/lib/libz.so.1 (deleted))\n",
    {{"Ledger.entry;(anonymous namespace)::run(int);helper;[kernel]", 1500}, {"[libz.so.1 (deleted)]", 20}}};

const TextFile kSampleFile = {"sample",
                              "Sampling process 42 for 3 seconds with 10 milliseconds of run time between samples\n"
                              "Analysis of sampling My App (pid 42) every 10 milliseconds\n"
                              "Path:            /Users/*/My App\nLoad Address:    0x104000000\n----\n\nCall graph:\n"
                              "    1200 Thread_7: größe\n"
                              "    + 1200 main  (in My App) + 41  [0x104000549]  main.c:12\n"
                              "    +   1000 f(int) (in a) const  (in My App) + 4,8,...  [0x104000604,0x104000608,...]\n"
                              "    +   ! 3 DYLD-STUB$$malloc  (in My App) + 0  [0x104000900]\n"
                              "    +   150 ???  (in My App)  load address 0x104000000 + 0x700  [0x104000700]\n\n"
                              "Total number in stack (recursive counted multiple, when >=5):\n\nBinary Images:\n"
                              "       0x104000000 -        0x104003fff +My App (0) <0A1B-2C> /Users/*/My App\n",
                              {{"main", 500'000'000},
                               {"main;f(int) (in a) const", 9'970'000'000},
                               {"main;f(int) (in a) const;malloc@stub", 30'000'000},
                               {"main;[My App]", 1'500'000'000}}};

const TextFile kCallgrindFile = {"callgrind",
                                 "version: 1\ncreator: a tool\npositions: instr line\nevents: Ir Dr\n\n"
                                 "ob=(1) /opt/My App\nfl=(1) a b.c\nfn=(1) _ZN2ns1fEi\n0x10 3 1,000 1\n+4 +1 5\n"
                                 "cfn=(2) größe 2\ncalls=2 0x40 9\n* * 7\nfn=(2)\n0x40 9 7\nfn=_ZN2ns1fEd\n0x50 1 2\n",
                                 {{"ns::f(int)", 1005}, {"ns::f(double)", 2}, {"größe 2", 7}}};

const TextFile kInstrumentsFile = {
    "instruments",
    "Weight\tSelf Weight\t\tSymbol Name\n"
    "1.30 min  100.0%\t0 s\t \tmain\n"
    "1.29 min   99.0%\t1.25 min\t \t größe 2\n"
    "1.50 s   2.0%\t1,500.00 ms\t \t  f\n"
    "1,50 ms   0.0%\t1,50\u00a0ms\t \t g\n",
    {{"main;größe 2", 75'000'000'000}, {"main;größe 2;f", 1'500'000'000}, {"main;g", 1'500'000}}};

const TextFile kXctraceFile = {
    "xctrace",
    "<?xml version=\"1.0\"?>\n<trace-query-result>\n<node>\n<row><sample-time id=\"1\">5</sample-time><weight "
    "id=\"2\">1000</weight>"
    "<tagged-backtrace id=\"3\"><backtrace id=\"4\"><frame id=\"5\" name=\"a&lt;größe&gt;\"/><frame id=\"6\" "
    "name=\"main\"/></backtrace>"
    "</tagged-backtrace></row>\n<row><weight ref=\"2\"/><tagged-backtrace ref=\"3\"/></row>\n"
    "<row><weight ref=\"2\"/><tagged-backtrace id=\"7\"><frame ref=\"6\"/></tagged-backtrace></row>\n"
    "<row><weight ref=\"2\"/><sentinel/></row>\n</node>\n</trace-query-result>\n",
    {{"main;a<größe>", 2000}, {"main", 1000}, {"[unknown]", 1000}}};

const TextFile kHeapFile = {"heap",
                            "heap profile:   3:   3145728 [   3:   3145728] @ heap_v2/524288\n"
                            "     3:  3145728 [     3:  3145728] @ 0x1011 0x9000\n\nMAPPED_LIBRARIES:\n"
                            "00001000-00002000 r-xp 00000000 00:00 1   /absent/My App\n",
                            {{"[unknown];[My App]", 3'638'090}}};  // 3 MiB / (1 - e^-2)

const TextFile kSpeedscopeFile = {"speedscope",
                                  R"({
  "shared": {"frames": [{"name": "main"}, {"name": "größe 2", "file": "a.c", "line": 3}]},
  "profiles": [{"type": "evented", "unit": "milliseconds", "startValue": 0, "endValue": 4, "events": [
    {"type": "O", "frame": 0, "at": 0.5}, {"type": "O", "frame": 1, "at": 1}, {"type": "C", "frame": 1, "at": 3.25}]}]}
)",
                                  {{"main", 1'250'000}, {"main;größe 2", 2'250'000}}};

const TextFile kGeckoFile = {"gecko",
                             R"({"meta": {"version": 24, "interval": 2},
  "threads": [], "processes": [{"threads": [{"name": "io", "pid": 3, "tid": 4, "stringTable": ["main", "f"],
    "frameTable": {"schema": {"location": 0, "line": 1}, "data": [[0], [1, 12]]},
    "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0], [0, 1]]},
    "samples": {"schema": {"stack": 0, "time": 1}, "data": [[1, 10.0], [1, 12.0], [0, 14.0]]}}]}]}
)",
                             {{"main", 2'000'000}, {"main;f", 4'000'000}}};

const TextFile kOlderFirefoxFile = {"firefox48",
                                    R"({"meta": {"preprocessedProfileVersion": 48, "interval": 1},
  "libs": [{"name": "app", "path": "/absent/app", "codeId": null}],
  "threads": [{"name": "app", "pid": "3", "tid": "3", "stringArray": ["main", "0x40"],
    "resourceTable": {"lib": [0]}, "funcTable": {"name": [0, 1], "resource": [-1, 0], "fileName": [null, null]},
    "frameTable": {"func": [0, 1], "address": [-1, 64]}, "stackTable": {"prefix": [null, 0], "frame": [0, 1]},
    "samples": {"stack": [0, 1], "time": [1, 2], "weight": [1, 3], "weightType": "samples"}}]}
)",
                                    {{"main", 1'000'000}, {"main;[app]", 3'000'000}}};

const TextFile kNewerFirefoxFile = {"firefox70",
                                    R"({"meta": {"preprocessedProfileVersion": 70, "interval": 0.5},
  "shared": {"stringArray": ["main", "f", "a.c"], "sources": {"filename": [2]},
    "funcTable": {"name": [0, 1], "resource": [-1, -1], "source": [0, null]},
    "frameTable": {"func": [0, 1], "lib": [-1, -1]}, "stackTable": {"prefixOffset": [0, 1], "frame": [0, 1]}},
  "threads": [{"name": "app", "samples": {"stack": [1, 1], "timeDeltas": [1, 1], "weight": null}}]}
)",
                                    {{"main;f", 1'000'000}}};

const TextFile kLandmarksFile = {"landmarks",
                                 R"({
  "nodes": [
    {"id": 0, "kind": "root", "landmark_id": "", "name": "ROOT", "location": "", "calls": 0, "time": 1000.000000, "children": [1]},
    {"id": 1, "kind": "normal", "name": "gr\195\182\195\159e \"2\"", "location": "a.ml:3", "calls": 2, "time": 900.000000, "children": [2]},
    {"id": 2, "kind": "normal", "name": "Ledger.f", "location": "a.ml:9", "calls": 40, "time": 600.000000, "children": []}],
  "label": "./a.out", "root": 0}
)",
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
