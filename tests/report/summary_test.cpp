#include <gmock/gmock.h>

#include "printed.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string summary_of(const Profile& profile) { return squeezed(printed(profile)); }

Profile recorded(const std::string& mode = "cpu") {
  Profile profile;
  profile.metrics = {{mode, Unit::kNanoseconds}};
  profile.recording = {.mode = mode, .sampler = "perf events", .command = {"./app", "my file"}};
  return profile;
}

Profile parser_profile() {
  Profile profile = recorded();
  add_milliseconds(profile, "_start;main@app.c:3;parse@parse.c:40", 100);
  add_milliseconds(profile, "_start;main@app.c:3;parse@parse.c:42;lex@lex.c:7", 100);
  add_milliseconds(profile, "_start;main@app.c:3;parse@parse.c:42;lex@lex.c:9", 500);
  add_milliseconds(profile, "_start;main@app.c:4;emit@app.c:20;write@libc.so", 300);
  profile.recording.cpu_ns = 1'000'000'000;
  profile.recording.duration_ns = 1'050'000'000;
  return profile;
}

TEST(Summary, ChargesALibrarysAllocationsToItsCaller) {
  Profile profile;
  profile.metrics = {{"bytes", Unit::kBytes}};
  profile.add_sample({add_stack(profile, "main;load@load.c:9;strdup@libc.so")}, 600);
  profile.add_sample({add_stack(profile, "main;load@load.c:3")}, 100);
  profile.add_sample({add_stack(profile, "main;save@save.c:5;strdup@libc.so")}, 300);
  EXPECT_THAT(summary_of(profile), testing::AllOf(HasSubstr("700 B 70.0% load load.c:9"),
                                                  HasSubstr("300 B 30.0% save save.c:5"), Not(HasSubstr("strdup"))));
}

TEST(Summary, ShowsFunctionsPathsAndWhatToRunNext) {
  EXPECT_EQ(printed(parser_profile(), {}, {.width = 80}), R"(./app 'my file'
1.00 s of CPU in 1.05 s, 1,000 samples at 1,000 Hz

   Self               Total  Function  Where
  60.0% ±3.0  600 ms  60.0%  lex       lex.c:9
  30.0% ±2.8  300 ms  30.0%  write     libc.so
  10.0% ±1.9  100 ms  70.0%  parse     parse.c:40

Hot paths
  100.0%  main
   60.0%  ├─ parse › lex
   30.0%  └─ emit › write

Next
  dwell view run.dwell                   # flame graph
  dwell annotate run.dwell lex           # cost by line
  dwell report run.dwell --view callers  # who calls these
)");
}

TEST(Summary, ShowsEveryLossWithNotesFirst) {
  Profile profile = parser_profile();
  add_milliseconds(profile, "[incomplete];jit", 600, {.stop = StopReason::kUnknownCode});
  add_milliseconds(profile, "[incomplete];asm", 200, {.stop = StopReason::kNoUnwindInfo});
  add_milliseconds(profile, "[unsampled]", 200, {.count = 0});
  profile.recording.notes = {"The heap was not seen."};
  profile.recording.cut_short = true;
  profile.recording.dropped_samples = 1234;
  EXPECT_THAT(summary_of(profile),
              HasSubstr("1,800 samples at 1,000 Hz ! The heap was not seen. "
                        "! The file is cut short: this is the part that could be read. "
                        "! Dropped while recording: 1,234 samples. "
                        "! Incomplete stacks: 40.0%, ending in code that belongs to no file (30.0%), "
                        "in code without unwind tables (10.0%). "
                        "! No sample covers 200 ms (10.0%), shown as [unsampled]. "));
}

TEST(Summary, WithFewSamplesSaysHowWideTheErrorIsAndWhatToType) {
  Profile profile = recorded();
  add_milliseconds(profile, "main", 25);
  EXPECT_THAT(summary_of(profile), HasSubstr("Only 25 samples: a share can be off by 18 points. For 3 points, run: "
                                             "dwell --repeat 50 -- ./app 'my file'"));
  profile.recording.sampler.clear();
  EXPECT_THAT(summary_of(profile), Not(HasSubstr("--repeat"))) << "another tool made it";
}

TEST(Summary, OfARunTooShortForASampleSaysWhatToType) {
  Profile profile = recorded();
  profile.threads.push_back({kNone, 7});
  add_milliseconds(profile, "[process start]", 199, {.thread = 1, .count = 0});
  add_milliseconds(profile, "[unsampled]", 1, {.count = 0});
  EXPECT_THAT(summary_of(profile),
              HasSubstr("200 ms of CPU No sample covers 1.00 ms (0.5%), shown as [unsampled]. "
                        "! The run was too short for a sample. To get some, run: dwell --repeat 100"));
}

TEST(Summary, SaysThatAProgramMostlyWaits) {
  Profile profile = parser_profile();
  profile.recording.duration_ns = 10'000'000'000;
  EXPECT_THAT(summary_of(profile),
              HasSubstr("mostly waits, or the machine is busy: it ran for 10.0% of its 10.0 s. To see where, run: "
                        "dwell --mode wall -- ./app 'my file'"));
}

TEST(Summary, SaysWhyItIsEmpty) {
  Profile profile = recorded();
  profile.recording.duration_ns = 2'000'000'000;
  profile.recording.cpu_ns = 90'000;
  EXPECT_THAT(summary_of(profile), HasSubstr("empty: the program used 90.0 µs of CPU in 2.00 s"));
  EXPECT_THAT(summary_of(profile), HasSubstr("--mode wall"));
  profile.metrics = {{"live", Unit::kBytes}, {"bytes", Unit::kBytes}};
  profile.add_sample({}, std::vector<int64_t>{0, 8});
  EXPECT_THAT(summary_of(profile), HasSubstr("--metric bytes has some"));
}

TEST(Summary, PutsTheMainThreadsWaitsBeforeAnIdlePool) {
  Profile profile = recorded("wall");
  profile.processes.push_back({100, "app"});
  for (ThreadId thread = 1; thread <= 500; ++thread) {
    profile.threads.push_back({1, 100 + thread, "worker-" + std::to_string(thread)});
    add_milliseconds(profile, "start_thread;work@app.c:9;futex_wait@libc.so", 1000,
                     {.thread = thread, .waiting = true});
  }
  profile.threads.push_back({1, 100, "app"});
  add_milliseconds(profile, "main@app.c:1;nap@app.c:2;nanosleep@libc.so", 500, {.thread = 501, .waiting = true});
  add_milliseconds(profile, "main@app.c:1;ask@app.c:3;poll@libc.so", 300, {.thread = 501, .waiting = true});
  add_milliseconds(profile, "main@app.c:1;think@app.c:4", 200, {.thread = 501});
  const std::string text = summary_of(profile);
  EXPECT_THAT(text, HasSubstr("Main thread: running 20.0%, waiting 80.0%"));
  EXPECT_THAT(text, HasSubstr("50.0% ±3.1 500 ms main main › nap › nanosleep app.c:2 "
                              "30.0% ±2.8 300 ms main main › ask › poll app.c:3 "
                              "100.0% ±0.1 1.00 s 500 × worker-… work › futex_wait app.c:9 "));
  EXPECT_THAT(text, HasSubstr("Running, 200 ms in all"));
  EXPECT_THAT(text, HasSubstr("200 ms 100.0% think"));
}

TEST(Summary, ChargesTheRuntimeToTheUsersLines) {
  Profile profile = recorded();
  add_milliseconds(profile, "M.run@m.ml:3;M.find@m.ml:12;Stdlib.List.assoc;caml_compare;compare_val", 600);
  add_milliseconds(profile, "M.run@m.ml:4;caml_modify", 10);
  add_milliseconds(profile, "M.run@m.ml:5", 390);
  const std::string text = summary_of(profile);
  EXPECT_THAT(text, HasSubstr("OCaml runtime 61.0%, OCaml code 39.0%"));
  EXPECT_THAT(text, HasSubstr("60.0% polymorphic compare → lookups walk a list: try a Map or a Hashtbl "
                              "60.0% M.find via List.assoc m.ml:12"));
  EXPECT_THAT(text, HasSubstr("M.find › Stdlib.List.assoc › caml_compare OCaml runtime"))
      << "a path ends at the runtime";
  EXPECT_THAT(text, HasSubstr("also write barrier 1.0%"));
  EXPECT_THAT(text, HasSubstr("dwell annotate run.dwell M.find"));
  EXPECT_THAT(summary_of(parser_profile()), Not(HasSubstr("OCaml")));
}

TEST(Summary, ShowsWhatAProfilingBuildCosts) {
  Profile profile = parser_profile();
  add_milliseconds(profile, "main;parse;mcount@libc.so", 600);
  add_milliseconds(profile, "main;parse;moncount@libc.so", 400);
  EXPECT_THAT(summary_of(profile),
              HasSubstr("50.0% goes to mcount, the cost of building with -p or -pg. Drop the flag"));
}

TEST(Summary, FoldsDeepRecursion) {
  Profile profile = recorded();
  std::string frames = "main";
  for (int turn = 0; turn < 10'000; ++turn) frames += ";even;odd";
  add_milliseconds(profile, frames + ";leaf", 1000);
  EXPECT_THAT(summary_of(profile), HasSubstr("100.0% main › even › odd ↻ › leaf"));
}

TEST(Summary, FitsAShortTerminal) {
  std::mt19937 random(2);
  const Profile profile = random_profile(random, 40, 3000, 4);
  for (const size_t height : {24, 30, 40}) {
    EXPECT_LT(lines_of(printed(profile, {}, {.width = 80, .height = height})).size(), height);
  }
}

}  // namespace
}  // namespace dwell::test
