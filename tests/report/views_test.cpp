#include <gmock/gmock.h>

#include "base/text.h"
#include "printed.h"
#include "report/diff/diff_report.h"
#include "report/json.h"
#include "report/pictures/pictures.h"
#include "support/profile_builder.h"

namespace dwell::test {
namespace {

using testing::HasSubstr;

std::string view_of(const Profile& profile, const std::string& view) {
  return squeezed(printed(profile, {.view = view}));
}

Profile counted_profile() {
  Profile profile;
  add_milliseconds(profile, "main;costly;shared", 900, {.count = 0});
  add_milliseconds(profile, "main;cheap;shared", 100, {.count = 0});
  profile.edges = {{profile.add_named_location("costly"), function_named(profile, "shared"), 1},
                   {profile.add_named_location("cheap"), function_named(profile, "shared"), 99}};
  return profile;
}

TEST(Views, TheGraphSplitsTimeByMeasurementBesideTheCounts) {
  EXPECT_THAT(view_of(counted_profile(), "graph"), HasSubstr("10.0% 100 ms 99/100 1.01 ms cheap [4] "
                                                             "90.0% 900 ms 1/100 900 ms costly [3] "
                                                             "[1] 100.0% 1.00 s 100.0% 100 10.0 ms shared "));
}

TEST(Views, TimePerCallLeavesOutTheCostOfCounting) {
  Profile profile = counted_profile();
  add_milliseconds(profile, "main;cheap;shared;[dwell: counting calls]", 1000, {.count = 0});
  EXPECT_THAT(view_of(profile, "top"), HasSubstr("2.00 s 100 10.0 ms shared"));
  EXPECT_THAT(view_of(profile, "graph"), HasSubstr("1.10 s 99/100 1.01 ms cheap"));
}

TEST(Views, UncountedCallsAreBlank) {
  EXPECT_THAT(view_of(counted_profile(), "top"), HasSubstr("100.0% 1.00 s 100.0% 1.00 s 100 10.0 ms shared "
                                                           "0.0% 0 100.0% 1.00 s main "));
}

TEST(Views, TreeAndCallersShowEachSideOfAFork) {
  EXPECT_THAT(view_of(counted_profile(), "tree"), HasSubstr("100.0% 1.00 s 0.0% main 90.0% 900 ms 0.0% ├─ costly "
                                                            "90.0% 900 ms 90.0% │ shared 10.0% 100 ms 0.0% └─ cheap "));
  EXPECT_THAT(view_of(counted_profile(), "callers"),
              HasSubstr("1.00 s shared 90.0% 900 ms ├─ costly 90.0% 900 ms │ main 10.0% 100 ms └─ cheap "));
}

TEST(Views, ThreadsNamesEveryProcessOnAnyTerminal) {
  Profile profile;
  for (ProcessId id = 1; id <= 300; ++id) {
    profile.processes.push_back({1000 + id, id % 2 == 0 ? "cc1" : "as"});
    profile.threads.push_back({id, 1000 + id, profile.processes.back().name});
    if (id % 2 == 0) add_milliseconds(profile, "main", 2, {.thread = id, .count = 0});
  }
  const std::string text = squeezed(printed(profile, {.view = "threads"}, {.width = 80, .height = 24}));
  EXPECT_THAT(text, HasSubstr("100.0% 300 ms 150 cc1 0.0% 0 150 as"));
  for (const Process& process : std::span(profile.processes).subspan(1)) {
    EXPECT_THAT(text, HasSubstr(fmt::format(" {} {} ", process.pid, process.name)));
  }
}

TEST(Views, RegionsAreATreeWithTheirSamples) {
  Profile profile;
  profile.regions = {{},
                     {kNone, "build", 1, 900'000'000, 800'000'000},
                     {1, "tokens", 5000, 0, 0, 0, 0, true},
                     {1, "parse", 3, 600'000'000, 500'000'000, 0, 2048}};
  add_milliseconds(profile, "main", 500, {.count = 0, .region = 3});
  add_milliseconds(profile, "main", 300, {.count = 0, .region = 1});
  add_milliseconds(profile, "main", 200, {.count = 0});
  for (const char* view : {"regions", "summary"}) {
    EXPECT_THAT(view_of(profile, view), HasSubstr("1 900 ms 900 ms 800 ms 80.0% build "
                                                  "3 600 ms 200 ms 500 ms 2.00 KiB 50.0% ├─ parse "
                                                  "5,000 └─ tokens (counter)"));
  }
}

// Long and hostile text in every place, with each feature of the model on or off.
Profile awkward_profile(std::mt19937& random) {
  const auto sometimes = [&] { return random() % 2 == 0; };
  const auto text = [&] {
    const std::vector<std::string> parts = {
        "std::map<K, std::vector<V>>::", "\x1b[31m", "\n", "名前", "M.f", " ", "\xff", "(int)"};
    std::string made = "x";
    for (int count = sometimes() ? random() % 3 : random() % 200; count > 0; --count)
      made += parts[random() % parts.size()];
    return made;
  };
  Profile profile;
  profile.metrics = {{text(), static_cast<Unit>(random() % 3)}, {text(), Unit::kBytes}};
  profile.recording = {.mode = "cpu",
                       .sampler = "timers",
                       .command = {text()},
                       .duration_ns = 1'000'000'000,
                       .cpu_ns = 1,
                       .has_stacks = random() % 4 != 0,
                       .notes = {text()}};
  std::vector<LocationId> frames = {profile.add_named_location("caml_compare"), profile.add_named_location("_start")};
  for (uint32_t id = 1; id < 8; ++id) {
    const FileId file = profile.add_file(text());
    const Language language = sometimes() ? Language::kOCaml : Language::kCpp;
    frames.push_back(profile.add_location({profile.add_function({text(), kNone, file, id, language}), file, id}));
    profile.processes.push_back({id, text(), sometimes() ? text() : ""});
    profile.threads.push_back({1 + id / 3, id, text()});
    if (sometimes())
      profile.regions.push_back(
          {static_cast<RegionId>(random() % profile.regions.size()), text(), random(), 1 << 30, 5, random(), 9});
  }
  const bool waits = sometimes();
  for (int count = random() % 8 == 0 ? 0 : 40; count > 0; --count) {
    Sample sample = {
        .thread = static_cast<ThreadId>(random() % 8), .count = random() % 3, .waiting = waits && sometimes()};
    for (int depth = profile.recording.has_stacks ? random() % 9 : 1; depth > 0; --depth) {
      sample.stack = profile.add_frame(sample.stack, frames[random() % frames.size()]);
    }
    profile.add_sample(sample, std::vector<int64_t>{static_cast<int64_t>(random()), 1});
  }
  for (int count = sometimes() ? 0 : 9; count > 0; --count) {
    profile.edges.push_back(
        {frames[random() % frames.size()], profile.locations()[frames[random() % frames.size()]].function, random()});
  }
  return profile;
}

void expect_fit(const std::string& text, size_t width) {
  for (const std::string& line : lines_of(text)) {
    ASSERT_LE(display_width(line), width) << text;
    ASSERT_EQ(printable(line), line);
  }
}

TEST(Views, EveryOneFitsItsTerminalAndPrintsNoControlCharacter) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    const Profile profile = awkward_profile(random);
    const Terminal terminal = {.width = 40 + random() % 100};
    for (const std::string& view : view_names()) {
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, view));
      expect_fit(printed(profile, {.view = view, .path = std::string(random() % 90, 'p')}, terminal), terminal.width);
      Output json;
      write_json_report(profile, {.view = view}, json);
      expect_fit(json.text(), Terminal::kUnlimited);
    }
    Profile other = awkward_profile(random);
    other.metrics = profile.metrics;
    DiffReport report(profile, "old\n", other, "new");
    report.fail_above = 1;
    Output text;
    print_diff_text(report, terminal, text);
    expect_fit(text.text(), terminal.width);
    Output pictures;
    write_diff_markdown(report, pictures);
    write_diff_flame_graph(report, pictures);
    write_flame_graph(profile, "", pictures);
    write_dot(profile, "", pictures);
    expect_fit(pictures.text(), Terminal::kUnlimited);
  }
}

TEST(Views, ColourChangesNothingButColour) {
  std::mt19937 random(1);
  const Profile profile = awkward_profile(random);
  for (const std::string& view : view_names()) {
    std::string text = printed(profile, {.view = view}, {.width = 90, .colour = true});
    ASSERT_THAT(text, HasSubstr("\x1b["));
    for (size_t at = 0; (at = text.find('\x1b', at)) != std::string::npos;) text.erase(at, text.find('m', at) + 1 - at);
    EXPECT_EQ(text, printed(profile, {.view = view}, {.width = 90}));
  }
}

}  // namespace
}  // namespace dwell::test
