#include "formats/helpers.h"
#include "formats/write.h"

namespace dwell::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Folded, SumsEqualStacksAndKeepsRecursion) {
  const Profile profile = read_bytes("a;b;c 1\na;b;cd 2\na;b 5\na;b;a;b 4\na;b;c 3\nwith space;größe 7\n");
  EXPECT_EQ(fold(profile), (Folded{{"a;b;c", 4}, {"a;b;cd", 2}, {"a;b", 5}, {"a;b;a;b", 4}, {"with space;größe", 7}}));
  EXPECT_EQ(sample_count(profile), 22);
  EXPECT_EQ(profile.unit(), Unit::kCount);
}

TEST(Folded, ReadsTheFormsThatPeopleSave) {
  for (const std::string& form : saved_forms("# by hand\nmain;f 1,200\nmain;g\t3\n")) {
    EXPECT_EQ(fold(read_bytes(form)), (Folded{{"main;f", 1200}, {"main;g", 3}})) << form;
  }
  EXPECT_THAT(read_bytes("$ head -n 1\na;b 1\n").recording.notes, ElementsAre(HasSubstr("\"$ head -n 1\"")));
}

TEST(Folded, TakesOnlyALargeCommonFactorForThePeriod) {
  EXPECT_EQ(sample_count(read_bytes("a 1001001\nb 2002002\nc 4004004\n")), 7);
  EXPECT_EQ(sample_count(read_bytes("a 1000\nb 3000\nc 1000\n")), 5000);
}

TEST(Folded, KeepsFractions) {
  const Profile profile = read_bytes("a 2\nb 0.003\n");
  EXPECT_EQ(fold(profile), (Folded{{"a", 2'000'000}, {"b", 3000}}));
  EXPECT_EQ(profile.metrics[0].name, "millionths");
  EXPECT_EQ(fold(read_bytes("a 2.0\n")), (Folded{{"a", 2}}));
}

TEST(Folded, NamesTheLineThatItCannotRead) {
  EXPECT_EQ(refusal_of("a;b 1\n\na;c 1,5\n"),
            "input, line 3: a folded stack must end in a weight from 0 to 2^63, and this ends in \"1,5\"");
  EXPECT_THAT(refusal_of("a;b 1\na;c -4\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of("a;b 1 2\na;c 3 4\n"), HasSubstr("two numbers"));
  EXPECT_THAT(refusal_of("a;b 9223372036854775807\na;c 1\n"), HasSubstr("2^62"));
  EXPECT_THAT(refusal_of("a;b 1\ra;c 2\r"), HasSubstr("carriage return"));
}

TEST(Folded, DemanglesNames) {
  EXPECT_EQ(fold(read_bytes("camlLedger__descend_271;_ZN2ns1fEi 1\n")), (Folded{{"Ledger.descend;ns::f", 1}}));
}

TEST(Folded, ReadsAndWritesVeryDeepStacks) {
  std::string line;
  for (int depth = 0; depth < 200'000; ++depth) line += "even;odd;";
  line += "leaf 3\n";
  EXPECT_TRUE(written_as(read_bytes(line), "folded") == line);
}

TEST(Folded, WritesSortedLinesWithThreadsOnlyIfAsked) {
  Profile profile = unfold({{"b;x", 1}, {"a", 2}, {"a;y", 3}});
  profile.processes.push_back({12, "app"});
  profile.threads.push_back({1, 13, "io"});
  profile.add_sample({.stack = profile.samples[0].stack, .thread = 1}, 10);
  EXPECT_EQ(written_as(profile, "folded"), "a 12\na;y 3\nb;x 1\n");
  Output out;
  write_profile(profile, "folded", out, {.thread_frames = true});
  EXPECT_EQ(out.text(), "app (12);io (13);a 10\nprocess;thread;a 2\nprocess;thread;a;y 3\nprocess;thread;b;x 1\n");
}

TEST(Folded, AwkwardNamesStayOneFrame) {
  Profile profile = unfold({});
  profile.add_sample({.stack = profile.add_frame(kNone, profile.add_named_location("[u8; 4]\n\x1b[0m"))}, 1);
  EXPECT_EQ(written_as(profile, "folded"), "[u8: 4]\\x0a\\x1b[0m 1\n");
}

}  // namespace
}  // namespace dwell::test
