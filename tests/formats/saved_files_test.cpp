// Files that an earlier release recorded, one in each mode. They must open with these numbers for ever, so a failure
// here is mended in the reader, and never by recording them again.
//
// The program calls spin() five times, inside the region "spinning", with add() inlined into it. Then hold() allocates
// 4 MiB, and it sleeps. The one for instructions only spins, and has no C library.

#include "formats/helpers.h"

namespace dwell::test {
namespace {

const std::string kAboveMain = "_start;__libc_start_main;__libc_start_call_main;";

Profile saved_file(const std::string& mode) {
  Profile profile = read_profile(source_path("tests/formats/fixtures/version-1/" + mode + ".dwell"));
  EXPECT_EQ(profile.recording.mode, mode);
  EXPECT_FALSE(profile.recording.cut_short);
  return profile;
}

TEST(Version1, Cpu) {
  const Profile profile = saved_file("cpu");
  EXPECT_EQ(profile.unit(), Unit::kNanoseconds);
  EXPECT_EQ(total_of(fold(profile)), 37'240'000);
  EXPECT_EQ(sample_count(profile), 180);
  EXPECT_EQ(fold(profile).at(kAboveMain + "main;spin;add"), 35'272'395);
  EXPECT_THAT(profile.recording.command, testing::ElementsAre("./work"));
  EXPECT_EQ(profile.recording.duration_ns, 193'638'800);

  const auto in_add = [&](const Sample& sample) { return stack_text(profile, sample.stack).ends_with(";add"); };
  const Sample& sample = *std::ranges::find_if(profile.samples, in_add);
  const Location& location = profile.location_of(sample.stack);
  EXPECT_TRUE(location.inlined);
  EXPECT_EQ(location.line, 6);
  EXPECT_THAT(profile.files()[location.file], testing::EndsWith("work.c"));
  EXPECT_EQ(profile.modules()[location.module].build_id, "f7c8da218bd7027b03e530bfa176ab54579c3dfa");
  EXPECT_EQ(profile.threads[sample.thread].name, "work");
  EXPECT_EQ(profile.regions[sample.region].name, "spinning");
  EXPECT_EQ(profile.regions[sample.region].cpu_ns, 35'134'218);
}

TEST(Version1, Wall) {
  const Profile profile = saved_file("wall");
  EXPECT_EQ(fold(profile), (Folded{{kAboveMain + "main;spin;add", 151'128'920},
                                   {kAboveMain + "main;usleep;nanosleep;clock_nanosleep", 17'927'097}}));
  for (const Sample& sample : profile.samples)
    EXPECT_EQ(sample.waiting, stack_text(profile, sample.stack).ends_with("sleep"));
}

TEST(Version1, Alloc) {
  Profile profile = saved_file("alloc");
  EXPECT_EQ(profile.unit(), Unit::kBytes);
  EXPECT_EQ(fold(profile), (Folded{{kAboveMain + "main;hold", 4 << 20}}));
  EXPECT_EQ(total_of(fold_metric(profile, "blocks")), 1);
  EXPECT_EQ(total_of(fold_metric(profile, "live")), 4 << 20);
}

TEST(Version1, Calls) {
  const Profile profile = saved_file("calls");
  EXPECT_EQ(total_of(fold(profile)), 37'705'000);
  EXPECT_EQ(calls_by_edge(profile).at("main>spin"), 5);
  EXPECT_EQ(calls_by_edge(profile).at("main>hold"), 1);
}

TEST(Version1, Instructions) {
  const Profile profile = saved_file("instructions");
  EXPECT_FALSE(profile.recording.has_stacks);
  EXPECT_EQ(fold(profile), (Folded{{"spin", 30'020}, {"main", 12}, {"_start", 1}}));
  EXPECT_EQ(calls_by_edge(profile).at("main>spin"), 5);
  int64_t inclusive = 0;
  for (const CallEdge& edge : profile.edges) inclusive += edge.inclusive.at(0);
  EXPECT_EQ(inclusive, 30'032 + 30'020);
}

}  // namespace
}  // namespace dwell::test
